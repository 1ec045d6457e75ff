import { getGitHubApp } from "./app.ts";
import { beginGitHubApp, finishGitHubApp } from "./register.ts";
import { listReplies, retryReply } from "./replies.ts";

export const githubOperations = { beginGitHubApp, finishGitHubApp, getGitHubApp, listReplies, retryReply };

import { z } from "zod";
import { GitHubApp, GitHubReply, NewGitHubApp } from "../github.ts";
import { Id, Name, text, Timestamp } from "../primitives.ts";
import { page, PageQuery, route } from "./route.ts";

const Named = z.strictObject({ name: Name });

export const githubRoutes = {
  beginGitHubApp: route({
    method: "POST",
    path: "/github-apps",
    summary: "Begin to register a GitHub App. Your browser posts `manifest` to `url`, and only you can finish",
    permission: "connections:write",
    input: NewGitHubApp,
    output: z.object({ url: z.string(), manifest: z.string(), expires_at: Timestamp }),
  }),
  finishGitHubApp: route({
    method: "POST",
    path: "/github-apps/finish",
    summary: "Make the App's connection, with what GitHub sent your browser back with",
    permission: "connections:write",
    input: z.strictObject({
      state: text(200),
      code: z.string().regex(/^[\w-]{1,200}$/, "must be the code that GitHub gave"),
    }),
    output: GitHubApp,
  }),
  getGitHubApp: route({
    method: "GET",
    path: "/connections/{name}/app",
    summary: "Read where a GitHub App's events go, and whether they are arriving",
    permission: "connections:read",
    input: Named,
    output: GitHubApp,
  }),
  listReplies: route({
    method: "GET",
    path: "/triggers/{name}/replies",
    summary: "List what a github trigger has told pull requests of its runs, newest first",
    permission: "triggers:read",
    input: Named.extend({ ...PageQuery, run_id: Id.optional(), only: z.literal("problems").optional() }),
    output: page(GitHubReply),
  }),
  retryReply: route({
    method: "POST",
    path: "/triggers/{name}/replies/{run_id}/retry",
    summary: "Write a run's comment and check again. Those of a later run are left alone",
    permission: "triggers:write",
    input: Named.extend({ run_id: Id }),
    output: GitHubReply,
  }),
};

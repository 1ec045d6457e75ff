import { createHmac, randomUUID } from "node:crypto";
import type { App } from "./accounts.ts";
import { showPull, showRepository } from "./pulls.ts";
import { type Comment, type HostedRepository, nextId, type Pull } from "./repository.ts";

/** The value of `X-GitHub-Event`, and a body. */
export type GitHubEvent = [type: string, payload: Record<string, unknown>];

/** A request as GitHub sends it, each time under a new delivery id. */
export function deliveryOf({ webhook }: Pick<App, "webhook">, [type, payload]: [string, unknown]): RequestInit {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = {
    "content-type": "application/json",
    "x-github-event": type,
    "x-github-delivery": randomUUID(),
    "x-hub-signature-256": `sha256=${createHmac("sha256", webhook.secret).update(body).digest("hex")}`,
  };
  return { method: "POST", headers, body };
}

export interface Events {
  pull(pull: Pull, action?: string, more?: object): GitHubEvent;
  /** Also adds the comment. Its writer is said to be a member, whatever their role. */
  comment(pull: Pull, login: string, body: string): GitHubEvent;
}

/** What GitHub would tell an App of a repository as it stands. */
export function eventsOf(app: App, repository: HostedRepository): Events {
  const about = (): object => ({ repository: showRepository(repository), installation: { id: app.installationId } });
  return {
    pull: (pull, action = "opened", more = {}) => [
      "pull_request",
      { action, number: pull.number, pull_request: showPull(repository, pull), ...about(), ...more },
    ],
    comment({ number, title }, login, body) {
      const user: Comment["user"] = { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
      const id = nextId();
      repository.comments.push({ id, on: number, body, user });
      const [issue, comment] = [
        { number, title, pull_request: {} },
        { id, body, user, author_association: "MEMBER" },
      ];
      return ["issue_comment", { action: "created", issue, comment, sender: user, ...about() }];
    },
  };
}

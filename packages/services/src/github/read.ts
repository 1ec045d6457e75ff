import { hash } from "node:crypto";
import { z } from "zod";
import { Comment, Pull, PullNumber, Repository, tidy } from "./shapes.ts";

/** What an event asks for, if a trigger listens for that. */
export type Ask =
  | { kind: "pull_request"; pull: Pull }
  | { kind: "label"; pull: Pull; label: string }
  | { kind: "mention"; author: string; text: string }
  | { kind: "nothing"; why: string };

/** An event about a repository, as far as it can be read without asking GitHub. */
export interface Happening {
  /** Such as `pull_request.opened`. */
  event: string;
  /** From its content, since no signature covers a delivery's id. */
  key: string;
  repository: Repository;
  installation: number | null;
  /** Of its pull request or issue. */
  number: number | null;
  payload: Record<string, unknown>;
  ask: Ask;
}

/** `identity` tells an event from others of its type and pull request. Left out, all of its content does. */
type Reading = Ask & { identity?: unknown[] };

const Numbered = z.object({ number: PullNumber }).optional();
const Envelope = z.object({
  action: z.string().regex(/^[a-z_]{1,60}$/),
  repository: Repository,
  installation: z.object({ id: z.int() }).nullish(),
  pull_request: Numbered,
  issue: Numbered,
});
const OfPull = z.object({ pull_request: Pull });
const OfLabel = z.object({ label: z.object({ name: z.string() }) });
const InPull = z.object({ pull_request: z.object({}) });
const InIssue = z.object({ issue: z.object({ pull_request: z.object({}).nullish() }) });

const nothing = (why: string): Reading => ({ kind: "nothing", why });
const NEW_WORK = ["opened", "reopened", "synchronize", "ready_for_review"];

function readPull(action: string, body: unknown): Reading {
  if (action !== "labeled" && !NEW_WORK.includes(action)) {
    return nothing(
      "A pull request starts a run only when it is opened, reopened, marked ready, pushed to or labelled.",
    );
  }
  const pull = OfPull.parse(body).pull_request;
  const identity = action === "opened" ? [] : [pull.head.sha, pull.updated_at];
  if (pull.state !== "open") return nothing("The pull request is closed.");
  if (action === "labeled") {
    const label = OfLabel.parse(body).label.name;
    return { kind: "label", pull, label, identity: [...identity, label] };
  }
  return pull.draft ? nothing("The pull request is a draft.") : { kind: "pull_request", pull, identity };
}

function readComment(isNew: boolean, comment: unknown): Reading {
  const { id, body, user } = Comment.parse(comment);
  if (user?.type !== "User") return nothing("No person wrote it. Comments by Remit and other bots start no run.");
  if (!isNew) return nothing("Only a new comment starts a run, not one that is edited or deleted.");
  if (!body?.includes("@")) return nothing("The comment does not mention the App.");
  return { kind: "mention", author: user.login, text: body, identity: [id] };
}

const readRerun = (): Reading => nothing("Re-run starts no run. Push, add a label, or mention the App.");

// The header that picks one of these is not signed either, so each checks that the body is of its kind.
const READERS: Record<string, (action: string, body: Record<string, unknown>) => Reading> = {
  pull_request: readPull,
  issue_comment: (action, body) =>
    InIssue.parse(body).issue.pull_request
      ? readComment(action === "created", body.comment)
      : nothing("The comment is on an issue, not on a pull request."),
  pull_request_review_comment: (action, body) => InPull.parse(body) && readComment(action === "created", body.comment),
  pull_request_review: (action, body) => InPull.parse(body) && readComment(action === "submitted", body.review),
  check_run: readRerun,
  check_suite: readRerun,
};

/** Gives the reason instead if the event is nothing to any trigger. Throws ZodError if it is not of its type's shape. */
export function readEvent(type: string, body: Record<string, unknown>): Happening | string {
  if (type === "ping") return "The signature verified, so Remit will hear this App's events.";
  const read = Object.hasOwn(READERS, type) ? READERS[type] : undefined;
  if (!read || (read === readRerun && body.action !== "rerequested")) {
    return "No trigger listens for this event. They hear pull requests, their labels and their comments.";
  }
  const { action, repository, installation, pull_request, issue } = Envelope.parse(body);
  const { identity, ...ask } = read(action, body);
  const [event, number] = [`${type}.${action}`, (pull_request ?? issue)?.number ?? null];
  // So that one task serves every kind of mention.
  const payload = tidy({ ...body, ...(type === "pull_request_review" && { comment: body.review }) });
  const key = JSON.stringify([event, repository.id, number, identity ?? hash("sha256", JSON.stringify(body))]);
  return { event, key, repository, installation: installation?.id ?? null, number, payload, ask };
}

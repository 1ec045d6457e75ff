import { z } from "zod";
import { HttpUrl, Id, Name, Slug, text, Timestamp } from "./primitives.ts";

const GitHubEvent = z.enum(["pull_request", "label", "mention"]);
type GitHubEvent = z.infer<typeof GitHubEvent>;

/** The keys of a trigger of the type `github`. */
export const GITHUB_TRIGGER = {
  /** A github connection that is an App. */
  connection: Name.optional(),
  /** Globs over `owner/name`. One that begins with `!` leaves repositories out. */
  repositories: z.array(text(200).min(1)).min(1).max(100).optional(),
  events: z.array(GitHubEvent).min(1).max(3).optional(),
  /** For the event `label`. */
  labels: z.array(text(50).min(1)).min(1).max(50).optional(),
} as const;

export const GITHUB_HOST = "https://github.com";

/** An address that a page may post a form to. Its origin goes into a header, so its host is of plain characters. */
export const GitHubHost = HttpUrl.refine((url) => /^https:\/\/[a-z0-9.-]+(:\d+)?\/?$/i.test(url), {
  error: "must be an address with no path, such as https://github.example.com",
});

export const NewGitHubApp = z.strictObject({
  /** Of the connection that it becomes. */
  name: Name,
  team: Slug.optional(),
  /** The organisation at GitHub that will own it. Left out, it is the person's own account. */
  account: z
    .string()
    .regex(/^[A-Za-z0-9][\w-]{0,99}$/, "must be an organisation's name as GitHub's addresses spell it")
    .optional(),
  /** Where people sign in to GitHub Enterprise. Left out, it is GitHub itself. */
  host: GitHubHost.optional(),
  /** It can then reply, but not push. */
  read_only: z.boolean().optional(),
});
export type NewGitHubApp = z.infer<typeof NewGitHubApp>;

export function appPermissions(readOnly = false): Record<string, "read" | "write"> {
  // GitHub sends a pull request's comments only to an App that may read issues.
  return {
    checks: "write",
    contents: readOnly ? "read" : "write",
    issues: "read",
    metadata: "read",
    pull_requests: "write",
  };
}

/** The page on which a person registers the App, below their organisation's. */
export function newAppPath(wanted: NewGitHubApp): string {
  const given = Object.entries(wanted).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return `github/new?${new URLSearchParams(given).toString()}`;
}

export const GitHubApp = z.object({
  /** The name of its connection. */
  name: z.string(),
  /** Where GitHub must send its events. */
  webhook_url: z.string(),
  has_webhook_secret: z.boolean(),
  /** What a comment calls it, such as `@remit-acme`. For an App made by hand, null until it has started a run. */
  mention: z.string().nullable(),
  install_url: z.string().nullable(),
  last_event_at: Timestamp.nullable(),
  /** Verified, and not yet handled by a worker. */
  waiting_events: z.int(),
  /** Until then Remit asks GitHub nothing for its events and replies. */
  rate_limited_until: Timestamp.nullable(),
});
export type GitHubApp = z.infer<typeof GitHubApp>;

/** What a pull request has been told of one run. */
export const GitHubReply = z.object({
  run_id: Id,
  created_at: Timestamp,
  /** As `owner/name#5`. */
  pull_request: z.string(),
  /** Its comment or, if it has none, the pull request. */
  url: z.string(),
  commit: z.string(),
  /** `waiting` while GitHub does not yet have the run's present state. */
  status: z.enum(["waiting", "written", "failed"]),
  /** Why the last try failed. */
  problem: z.string().nullable(),
});
export type GitHubReply = z.infer<typeof GitHubReply>;

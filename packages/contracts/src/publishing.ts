import { z } from "zod";
import { APPROVAL_PAYLOADS } from "./approvals.ts";
import { GateDecision, GateFacts } from "./gate.ts";
import { Id, Person, Sha256, text, Timestamp } from "./primitives.ts";

/** What git takes as the name of a branch. */
export const BranchName = text(255).refine(
  (name) => !/^$|^[-/]|^(HEAD|@)$|[\s\p{C}~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$/u.test(name),
  { error: "must be the name of a branch" },
);

/** How a run's work is to be handed back. */
export const PublishRequest = z.strictObject({
  /** Of the commit and the pull request. Left out, it is the first line of the task. */
  title: text(250).trim().min(1).optional(),
  /** The branch that the work is proposed for. Left out, it is the one that the run started from, or else the default. */
  base: BranchName.optional(),
});
export type PublishRequest = z.infer<typeof PublishRequest>;

/** Where a run's work would go. */
export const PublishPlan = z.object({
  repository: z.string(),
  url: z.string(),
  connection: z.string(),
  /** Null if the repository named no branch, so that one must be given. */
  base: z.string().nullable(),
  branch: z.string(),
  title: z.string(),
  /** False for a `git` connection, which only pushes the branch. */
  pull_request: z.boolean(),
});
export type PublishPlan = z.infer<typeof PublishPlan>;

/** The input of a `publish` call: all that is sent, and where. */
export const PublishInput = PublishPlan.extend({
  base: z.string(),
  /** The commit that the run started from, which becomes the new one's parent. */
  commit: z.string(),
  diff_sha256: Sha256,
  files: z.int(),
  /** The diff leaves out some of what the agent changed. */
  incomplete: z.boolean(),
  /** The pull request's description. Null if there will be none. */
  body: z.string().nullable(),
});
export type PublishInput = z.infer<typeof PublishInput>;

/** `waiting` is for the run to end. */
const OPEN_PUBLICATION = ["waiting", "awaiting_approval", "publishing"] as const;
export const PublicationOutcome = z.enum(["published", "denied", "withdrawn", "failed"]);
export type PublicationOutcome = z.infer<typeof PublicationOutcome>;
export const PublicationStatus = z.enum([...OPEN_PUBLICATION, ...PublicationOutcome.options]);
export type PublicationStatus = z.infer<typeof PublicationStatus>;

export function isOpenPublication(status: PublicationStatus): boolean {
  return !PublicationOutcome.safeParse(status).success;
}

export const PullRequest = z.object({ number: z.int(), url: z.string() });
export type PullRequest = z.infer<typeof PullRequest>;

/** One request to hand a run's diff back to its repository. */
export const Publication = z.object({
  id: Id,
  run_id: Id,
  status: PublicationStatus,
  requested_by: Person,
  approval_id: Id.nullable(),
  /** Set once it is on the remote. */
  pushed: z.object({ branch: z.string(), commit: z.string() }).nullable(),
  pull_request: PullRequest.nullable(),
  /** Why it was not published or, while it is `publishing`, why the last try failed. */
  problem: z.string().nullable(),
  created_at: Timestamp,
  finished_at: Timestamp.nullable(),
});
export type Publication = z.infer<typeof Publication>;

/** A submodule of a run's commit. With a `problem`, its folder was left empty. */
export const Submodule = z.object({ path: z.string(), commit: z.string(), problem: z.string().nullable() });
export type Submodule = z.infer<typeof Submodule>;

const OfPublication = { run_id: Id, publication_id: Id };

/** A run is sealed before it is published, so these are in the organisation's stream. */
export const PUBLISH_PAYLOADS = {
  "publish.decision": GateDecision.extend({
    ...OfPublication,
    requested_by: Id,
    input: PublishInput,
    input_digest: Sha256,
    input_exact: z.boolean(),
    facts: GateFacts,
  }),
  "publish.approval_requested": APPROVAL_PAYLOADS["approval.requested"].extend(OfPublication),
  "publish.approval_voted": APPROVAL_PAYLOADS["approval.voted"].extend(OfPublication),
  "publish.approval_vote_voided": APPROVAL_PAYLOADS["approval.vote_voided"].extend(OfPublication),
  "publish.approval_escalated": APPROVAL_PAYLOADS["approval.escalated"].extend(OfPublication),
  "publish.approval_decided": APPROVAL_PAYLOADS["approval.decided"].extend(OfPublication),
  "publish.pushed": z.object({ ...OfPublication, branch: z.string(), commit: z.string() }),
  "publish.finished": z.object({
    ...OfPublication,
    status: PublicationOutcome,
    pull_request: PullRequest.nullable(),
    problem: z.string().nullable(),
  }),
} as const;
export type PublishEventType = keyof typeof PUBLISH_PAYLOADS;
export const PUBLISH_EVENTS = Object.keys(PUBLISH_PAYLOADS) as PublishEventType[];

/** Those that can quote their run, and so are erased with it. */
export const QUOTING_PUBLISH_EVENTS: readonly PublishEventType[] = [
  "publish.decision",
  "publish.approval_voted",
  "publish.finished",
];

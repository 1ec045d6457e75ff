import { z } from "zod";
import { Artifact } from "./artifacts.ts";
import { Budget, TrustTier } from "./gate.ts";
import { Id, Person, Timestamp } from "./primitives.ts";
import { Publication } from "./publishing.ts";
import { Taint, WorkspaceTrust } from "./workspace.ts";

export const FinalStatus = z.enum(["completed", "failed", "cancelled", "budget_exceeded"]);
export type FinalStatus = z.infer<typeof FinalStatus>;

export const RunStatus = z.enum(["queued", "preparing", "running", "awaiting_approval", ...FinalStatus.options]);
export type RunStatus = z.infer<typeof RunStatus>;

export const OutcomeCode = z.enum([
  "completed",
  "cancelled",
  "budget_exceeded",
  "approval_expired",
  "stopped",
  "contained",
  "skill_violation",
  "repository_unavailable",
  "ref_not_found",
  "sandbox_unavailable",
  "sandbox_limit",
  "model_key_refused",
  "model_failed",
  "connection_unusable",
  "setup_failed",
  "harness_failed",
  "worker_lost",
  "internal",
]);
export type OutcomeCode = z.infer<typeof OutcomeCode>;

/** How a run ended. For a completed run the message is the agent's own closing words. */
export const Outcome = z.object({ code: OutcomeCode, message: z.string() });
export type Outcome = z.infer<typeof Outcome>;

export const RunUsage = z.object({
  /** For reading. `cost_nano_usd` is the exact figure. */
  cost_usd: z.number(),
  cost_nano_usd: z.int(),
  tokens: z.int(),
  model_calls: z.int(),
  tool_calls: z.int(),
  /** Time spent working, without the time spent waiting for people. */
  wall_clock_ms: z.int(),
});
export type RunUsage = z.infer<typeof RunUsage>;

export const Run = z.object({
  id: Id,
  status: RunStatus,
  task: z.string().describe("Redacted, as recorded. Lists give its first 300 characters. `[erased]` once the run is."),
  team_id: Id,
  shared_with: z.array(Id).describe("Other teams that may see it and its approvals."),
  agent: z.object({ name: z.string(), version: z.int() }),
  model: z.string(),
  repository: z.object({ id: Id, name: z.string() }),
  ref: z.string().nullable(),
  commit: z.string().nullable(),
  tier: TrustTier,
  tainted: Taint.nullable().describe("Set once it has read what an outsider could have written."),
  workspace: WorkspaceTrust.nullable().describe("Null if its repository has no agent configuration of its own."),
  autonomous: z.boolean(),
  started_by: Person,
  trigger: z
    .object({ id: Id, name: z.string() })
    .nullable()
    .describe("The trigger that started it. `started_by` is then its owner, or whoever fired it by hand."),
  rerun_of: Id.nullable(),
  continues: Id.nullable().describe("For a follow-up, the run whose work it starts from."),
  created_at: Timestamp,
  finished_at: Timestamp.nullable(),
  stopping: z.boolean().describe("True from the moment a run is told to stop until it has."),
  outcome: Outcome.nullable(),
  usage: RunUsage,
  budget: Budget,
  artifacts: z.array(Artifact),
  publication: Publication.nullable().describe("The latest request to publish its diff."),
  erased: z
    .object({ at: Timestamp, cause: z.enum(["request", "purge", "retention"]), seq: z.int() })
    .nullable()
    .describe("Set once its content is gone. `seq` is that of the `run.erased` event in the organisation's stream."),
  legal_hold: z
    .boolean()
    .describe("Whether a hold on it, its repository or the organisation keeps it from being erased."),
});
export type Run = z.infer<typeof Run>;

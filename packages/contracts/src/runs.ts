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
  /** Redacted, as recorded. Lists give its first 300 characters. `[erased]` once the run is. */
  task: z.string(),
  team_id: Id,
  /** Other teams that may see it and its approvals. */
  shared_with: z.array(Id),
  agent: z.object({ name: z.string(), version: z.int() }),
  model: z.string(),
  repository: z.object({ id: Id, name: z.string() }),
  ref: z.string().nullable(),
  commit: z.string().nullable(),
  tier: TrustTier,
  /** Set once it has read what an outsider could have written. */
  tainted: Taint.nullable(),
  /** Null if its repository has no agent configuration of its own. */
  workspace: WorkspaceTrust.nullable(),
  autonomous: z.boolean(),
  started_by: Person,
  /** The trigger that started it. `started_by` is then its owner, or whoever fired it by hand. */
  trigger: z.object({ id: Id, name: z.string() }).nullable(),
  rerun_of: Id.nullable(),
  /** For a follow-up, the run whose work it starts from. */
  continues: Id.nullable(),
  created_at: Timestamp,
  finished_at: Timestamp.nullable(),
  /** True from the moment a run is told to stop until it has. */
  stopping: z.boolean(),
  outcome: Outcome.nullable(),
  usage: RunUsage,
  budget: Budget,
  artifacts: z.array(Artifact),
  /** The latest request to publish its diff. */
  publication: Publication.nullable(),
  /** Set once its content is gone. `seq` is that of the `run.erased` event in the organisation's stream. */
  erased: z.object({ at: Timestamp, cause: z.enum(["request", "purge", "retention"]), seq: z.int() }).nullable(),
  /** Whether a hold on it, its repository or the organisation keeps it from being erased. */
  legal_hold: z.boolean(),
});
export type Run = z.infer<typeof Run>;

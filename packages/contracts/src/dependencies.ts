import { z } from "zod";
import { RuleRef } from "./gate.ts";
import { Duration, Id, Name, Sha256, text } from "./primitives.ts";

/** Commands that run in the sandbox before the model is called. */
export const SetupDocument = z.strictObject({
  commands: z.array(text(10_000).trim().min(1)).min(1).max(20),
  /** What these commands may reach. */
  hosts: z.array(text(500).min(1)).max(100).default([]),
  /** For all of them together. 20 minutes if left out. */
  timeout: Duration.optional(),
  /** `false` keeps nothing. A list names files that the result depends on, besides lock files and manifests. */
  cache: z
    .union([z.boolean(), z.array(text(500).min(1)).min(1).max(50)], { error: "must be false, or a list of paths" })
    .optional(),
});
export type SetupDocument = z.infer<typeof SetupDocument>;

/** The members of an agent's document that say what its sandbox is given. */
export const AGENT_DEPENDENCIES = {
  setup: SetupDocument.optional(),
  /** A name from the operator's list. Remit's own image if left out. */
  image: Name.optional(),
};

/** The same, as a RunSpec holds them. */
export const FrozenDependencies = z.object({
  setup: SetupDocument.optional(),
  image: z.object({ name: z.string(), reference: z.string() }).optional(),
});
export type FrozenDependencies = z.infer<typeof FrozenDependencies>;

/** A connection that a sandbox asks the gateway for. */
export const HostRequest = z.object({
  /** In lower case, with no final dot and no brackets. */
  host: z.string(),
  port: z.int(),
  /** Who asked: the setup commands, or the agent. */
  phase: z.enum(["setup", "agent"]),
  tainted: z.literal(true).optional(),
  /** Set for a request under the address of one of the run's registries. */
  registry: z.object({ connection_id: Id, name: z.string(), method: z.string(), path: z.string() }).optional(),
});
export type HostRequest = z.infer<typeof HostRequest>;

export const HostDecision = HostRequest.extend({
  id: Id,
  verdict: z.enum(["allow", "deny"]),
  /** What settled it. `request` is a limit, or something that a registry's connection does not give. */
  stage: z.enum(["request", "policy", "approval"]),
  reason: z.string(),
  rule: RuleRef.nullable(),
  /** The call by which a person was asked about this host. */
  call_id: Id.optional(),
  /** False when redaction changed the host. */
  host_exact: z.boolean(),
  engine: z.int(),
});
export type HostDecision = z.infer<typeof HostDecision>;

/** One command of a setup that has ended. */
export const SetupStep = z.object({
  /** From 0. */
  index: z.int(),
  command: z.string(),
  /** Null if it was killed. */
  exit_code: z.int().nullable(),
  duration_ms: z.int(),
  output: z.string(),
});
export type SetupStep = z.infer<typeof SetupStep>;

export const SetupResult = z.object({
  result: z.enum(["ran", "cached", "failed", "skipped"]),
  message: z.string(),
  /** Null if the cache took no part. `run_id` is the run whose setup made the entry. */
  cache: z.object({ key_hash: Sha256, run_id: Id }).nullable(),
  /** What it left in the workspace that git does not ignore. The run's diff leaves it out. The first 20. */
  left_out: z.array(z.string()),
  /** Tracked files that it changed, and that were put back. The first 20. */
  restored: z.array(z.string()),
});
export type SetupResult = z.infer<typeof SetupResult>;

export const DEPENDENCY_PAYLOADS = {
  /** From here until `setup.finished`, setup's hosts are open and the model is not. */
  "setup.started": z.object({ commands: z.int() }),
  "setup.ran": SetupStep,
  "setup.finished": SetupResult,
  /** Committed before anything is dialled. */
  "host.decision": HostDecision,
  /** A connection that was allowed could not be made, or Remit cut it. */
  "host.failed": z.object({ decision_id: Id, host: z.string(), port: z.int(), message: z.string() }),
} as const;

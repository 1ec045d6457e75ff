import { z } from "zod";
import { ConnectionSettings, ConnectionType, ModelProvider } from "./connection-document.ts";
import { FrozenDependencies } from "./dependencies.ts";
import { Budget, TrustTier } from "./gate.ts";
import { CustomHarness, Harness, ToolDefinition } from "./harness.ts";
import { LocalServer } from "./mcp.ts";
import { BudgetDocument, FrozenPolicy } from "./policy.ts";
import { Id, Sha256 } from "./primitives.ts";
import { PublishRequest } from "./publishing.ts";
import { FrozenSkill } from "./skills.ts";
import { TriggerType } from "./trigger-document.ts";
import { Taint } from "./workspace.ts";

export const Actor = z.object({
  kind: z.enum(["member", "token", "run", "system"]),
  id: z.string(),
  on_behalf_of: z.string().optional(),
});
export type Actor = z.infer<typeof Actor>;

const TRIGGER_ACTOR = "trigger:";

/** A trigger acts as a part of Remit, in its owner's name. */
export function triggerActor(triggerId: string, ownerId: string): Actor {
  return { kind: "system", id: TRIGGER_ACTOR + triggerId, on_behalf_of: ownerId };
}

export function triggerIdOf({ kind, id }: Actor): string | null {
  return kind === "system" && id.startsWith(TRIGGER_ACTOR) ? id.slice(TRIGGER_ACTOR.length) : null;
}

/** Millionths of a US dollar per million tokens. */
export const Rates = z.object({
  input: z.int(),
  output: z.int(),
  cache_read: z.int(),
  cache_write: z.int(),
  cache_write_1h: z.int(),
});
export type Rates = z.infer<typeof Rates>;

/** A request is priced wholly at the last tier whose threshold its input exceeds. */
export const Price = z.object({ base: Rates, tiers: z.array(z.object({ above_tokens: z.int(), rates: Rates })) });
export type Price = z.infer<typeof Price>;

/** `input` counts only what was neither read from the cache nor written to it. */
export const TokenUsage = z.object({
  input: z.int(),
  output: z.int(),
  cache_read: z.int(),
  cache_write: z.int(),
  cache_write_1h: z.int(),
});
export type TokenUsage = z.infer<typeof TokenUsage>;

export const RunSource = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("url"),
    repository_id: Id,
    url: z.string(),
    ref: z.string().nullable(),
    connection_id: Id.optional(),
  }),
  z.object({ kind: z.literal("upload"), repository_id: Id, upload_id: Id, sha256: Sha256, ref: z.string().nullable() }),
]);
export type RunSource = z.infer<typeof RunSource>;

/** A connection as it stood when a run was created. The run can use it only for as long as it leads to the same place. */
export const BoundConnection = z.object({
  id: Id,
  name: z.string(),
  type: ConnectionType,
  base_url: z.string(),
  settings: ConnectionSettings,
  personal: z.boolean(),
  untrusted: z.literal(true).optional(),
});
export type BoundConnection = z.infer<typeof BoundConnection>;

/** All the authority that a run has. It is written once, when the run is created. */
export const RunSpec = z.object({
  v: z.literal(1),
  run_id: Id,
  org_id: Id,
  team_id: Id,
  initiator: Actor,
  /** `settings_hash` is that of the `trigger.saved` event in force. */
  trigger: z.object({ id: Id, name: z.string(), type: TriggerType, settings_hash: Sha256 }).optional(),
  /** Set for a run of a drill. Remit plays both its model and its harness, and nobody is asked about its calls. */
  drill: z.object({ id: Id }).optional(),
  agent: z.object({ id: Id, name: z.string(), version: z.int(), instructions: z.string().nullable() }),
  harness: Harness,
  /** How a custom harness is started. */
  custom: CustomHarness.omit({ tools: true }).optional(),
  model: z.object({
    /** What the harness asks for. */
    name: z.string(),
    /** What the provider is sent. */
    id: z.string(),
    price: Price.nullable(),
    dialect: ModelProvider,
    connection_id: Id,
    base_url: z.string(),
  }),
  /** Every connection that it may use besides the model's. */
  connections: z.array(BoundConnection).optional(),
  /** The names of those that whoever started it added. */
  requested_connections: z.array(z.string()).optional(),
  mcp_servers: z.array(LocalServer).optional(),
  ...FrozenDependencies.shape,
  skills: z.array(FrozenSkill).optional(),
  /** It may use only what its skills declare. */
  confined: z.literal(true).optional(),
  source: RunSource,
  /** An admin trusts the instruction text on the repository's default branch. */
  trusts_text: z.literal(true).optional(),
  /** Set if its work is to be published once it has completed. A title is kept apart, where erasure reaches it. */
  publish: PublishRequest.omit({ title: true }).optional(),
  /** For a follow-up: the run before it, and the patch that its workspace starts with. */
  continues: z.object({ run_id: Id, diff_sha256: Sha256.nullable() }).optional(),
  task_hash: Sha256,
  tier: TrustTier,
  /** Set if it is tainted from its start. */
  taint: Taint.optional(),
  autonomous: z.boolean(),
  tools: z.array(ToolDefinition),
  policies: z.array(FrozenPolicy),
  /** The tightest of the policies', the agent's and the requested one. */
  budget: Budget,
  requested_budget: BudgetDocument,
});
export type RunSpec = z.infer<typeof RunSpec>;

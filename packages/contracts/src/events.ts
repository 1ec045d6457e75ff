import { z } from "zod";
import { APPROVAL_PAYLOADS } from "./approvals.ts";
import { ArtifactKind, StoredArtifact } from "./artifacts.ts";
import { DEPENDENCY_PAYLOADS } from "./dependencies.ts";
import { CommandGrant, GateDecision, GateFacts } from "./gate.ts";
import { CallOutcome } from "./mcp.ts";
import { ORG_PAYLOADS } from "./org-events.ts";
import { Id, Sha256, Timestamp } from "./primitives.ts";
import { Submodule } from "./publishing.ts";
import { Actor, TokenUsage } from "./run-spec.ts";
import { FinalStatus, Outcome, RunUsage } from "./runs.ts";
import { RunIdentity } from "./workload.ts";
import { Taint, WorkspaceTrust } from "./workspace.ts";

const Metered = z.object({
  request_id: Id,
  /** Null when the provider did not say; the cost is then what was reserved. */
  usage: TokenUsage.nullable(),
  cost_nano_usd: z.int(),
  /** The harness's own id for the sub-agent that asked. */
  sub_agent: z.string().nullable(),
});

/** The payload of each type of event in a run's stream. */
export const RUN_PAYLOADS = {
  "run.created": z.object({ spec_hash: Sha256, rerun_of: Id.nullable(), continues: Id.optional() }),
  "run.preparing": z.object({ worker: z.string() }),
  "run.source_resolved": z.object({
    commit: z.string(),
    /** Where its work would be proposed: the branch that it started from, or else the repository's default. */
    branch: z.string().optional(),
    submodules: z.array(Submodule).optional(),
  }),
  /** `executes` is each hook and MCP server that the run was given. The gate sees neither start. */
  "workspace.captured": WorkspaceTrust.extend({ executes: z.array(z.string()) }),
  /** A run from before there were identities has none. */
  "run.started": z.object({ sandbox: z.string(), identity: RunIdentity.optional() }),
  /** Committed before the call that reads from an untrusted connection is sent. */
  "run.tainted": Taint.extend({ call_id: Id }),
  "run.stop_requested": Outcome,
  "run.finished": Outcome.extend({ status: FinalStatus, usage: RunUsage }),
  ...DEPENDENCY_PAYLOADS,
  "model.replied": Metered.extend({ text: z.string(), stop_reason: z.string().nullable() }),
  "model.failed": Metered.extend({ status: z.int().nullable(), message: z.string() }),
  "model.refused": z.object({ message: z.string() }),
  "tool.decision": GateDecision.extend({
    call_id: Id,
    /** The id that the model gave the call. */
    model_call_id: z.string(),
    request_id: Id,
    sub_agent: z.string().nullable(),
    tool: z.string(),
    input: z.unknown(),
    /** HMAC-SHA-256 of the whole input under the organisation's key. */
    input_digest: Sha256,
    /** False when redaction or the cap changed the input. */
    input_exact: z.boolean(),
    facts: GateFacts,
  }),
  /** Calls that had waited for a person were handed to the harness. */
  "tool.released": z.object({ call_ids: z.array(Id) }),
  /** The gate allowed these calls, but their reply stopped the run, so they never ran. */
  "tool.withheld": z.object({ call_ids: z.array(Id) }),
  /** Committed before Remit sends a call to an MCP server, which it then never sends again. */
  "tool.sent": z.object({ call_id: Id, server: z.string(), connection_id: Id.optional() }),
  "tool.result": z.object({
    call_id: Id,
    /** Of a call in the sandbox, the facade sees only what the sandbox reports. */
    reported_by: z.enum(["sandbox", "broker"]),
    /** For a tool of an MCP server. */
    outcome: CallOutcome.optional(),
    is_error: z.boolean(),
    output: z.string(),
  }),
  ...APPROVAL_PAYLOADS,
  "approval.granted": CommandGrant.extend({ call_id: Id }),
  "artifact.stored": StoredArtifact,
  "artifact.failed": z.object({ kind: ArtifactKind, message: z.string() }),
} as const;

type Entries<Payloads> = { [Type in keyof Payloads]: { type: Type; payload: z.infer<Payloads[Type]> } }[keyof Payloads];
export type RunEntry = Entries<typeof RUN_PAYLOADS>;
/** Any payload may have a `reason`. */
export type OrgEntry = Entries<typeof ORG_PAYLOADS> & { payload: { reason?: string } };
export type RunPayload<Type extends RunEntry["type"]> = z.infer<(typeof RUN_PAYLOADS)[Type]>;

/** The part of an event that is hashed. */
export const EventHeader = z.object({
  v: z.literal(1),
  org: Id,
  stream: Id,
  seq: z.int(),
  at: Timestamp,
  type: z.string(),
  actor: Actor,
  payload_hash: Sha256,
  prev_hash: Sha256,
});
export type EventHeader = z.infer<typeof EventHeader>;

const Stored = EventHeader.extend({ hash: Sha256, salt: z.string() });
export type LedgerEvent = z.infer<typeof Stored> & { payload: unknown };
export type RunEvent = LedgerEvent & RunEntry;
export type OrgEvent = LedgerEvent & OrgEntry;

/** An event whose payload and salt are gone. Only a `run.erased` event makes that legitimate. */
export const ErasedEvent = EventHeader.extend({ hash: Sha256, salt: z.null(), payload: z.null() });
export type ErasedEvent = z.infer<typeof ErasedEvent>;

function eventSchema<Event>(payloads: Record<string, z.ZodType>): z.ZodType<Event> {
  const variants = Object.entries(payloads).map(([type, payload]) => Stored.extend({ type: z.literal(type), payload }));
  return z.union(variants) as unknown as z.ZodType<Event>;
}

export const RunEvent = eventSchema<RunEvent>(RUN_PAYLOADS);
export const OrgEvent = eventSchema<OrgEvent>(
  Object.fromEntries(
    Object.entries(ORG_PAYLOADS).map(([type, { shape }]) => [
      type,
      z.object({ reason: z.string().optional(), ...shape }),
    ]),
  ),
);

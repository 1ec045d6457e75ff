import { z } from "zod";
import { Id, Timestamp } from "./primitives.ts";

export const FaultCode = z.enum([
  "malformed",
  "unknown_format",
  "wrong_key",
  "bad_signature",
  "changed_file",
  "edited_event",
  "edited_payload",
  "missing_payload",
  "dropped_event",
  "reordered_events",
  "foreign_event",
  "broken_link",
  "cut_off",
  "not_in_log",
  "incomplete",
  "changed_spec",
  "changed_task",
  "changed_artifact",
  "wrong_verdict",
  "wrong_facts",
  "unapproved_release",
  "wrong_approval",
  "forked_log",
  "unlinked_checkpoint",
]);
export type FaultCode = z.infer<typeof FaultCode>;

export const Fault = z.object({
  code: FaultCode,
  message: z.string(),
  /** A run's id, or the organisation's for its trail. */
  stream: z.string().nullable(),
  seq: z.int().nullable(),
  /** The line of the file at which it was noticed. */
  line: z.int().nullable(),
});
export type Fault = z.infer<typeof Fault>;

/** Why a call's verdict was not derived again. */
export const Unreplayable = z.enum(["redacted", "erased", "other_engine", "gate_failed"]);
export type Unreplayable = z.infer<typeof Unreplayable>;

export const EvidenceScope = z.discriminatedUnion("of", [
  z.strictObject({ of: z.literal("run"), run_id: Id }),
  /** Every run that was under way at some time from `since` to just before `until`. */
  z.strictObject({
    of: z.literal("runs"),
    repository_id: Id.nullable(),
    since: Timestamp.nullable(),
    until: Timestamp.nullable(),
  }),
  z.strictObject({ of: z.literal("organisation") }),
]);
export type EvidenceScope = z.infer<typeof EvidenceScope>;

/** What checking an evidence file found. When `ok` is false, the counts say only how far it got. */
export const Verification = z.object({
  ok: z.boolean(),
  /** The first of each stream, for up to 100 streams. */
  faults: z.array(Fault),
  organisation: z.object({ id: Id, name: z.string() }).nullable(),
  scope: EvidenceScope.nullable(),
  exported_at: Timestamp.nullable(),
  checkpoint: z.object({ origin: z.string(), size: z.int(), root: z.string(), key: z.string() }).nullable(),
  /** Whether a checkpoint that the verifier's user kept covers every event. */
  witnessed: z.boolean(),
  /** The kept checkpoint, and how many of the file's events came after it. */
  witness: z.object({ size: z.int(), later_events: z.int() }).nullable(),
  /** How often the operator has started a new log. */
  restarts: z.int(),
  runs: z.object({ total: z.int(), unfinished: z.int(), erased: z.int() }),
  events: z.int(),
  /** `checked` calls had their verdict derived again. `approved` ones had the votes that their terms ask for. */
  calls: z.object({ total: z.int(), checked: z.int(), not_replayable: z.int(), approved: z.int() }),
  /** Those that sandboxes asked the gateway for, if any did. `checked` ones were held to the frozen policy again. */
  connections: z.object({ total: z.int(), checked: z.int() }).optional(),
  /** The first 100. */
  not_replayable: z.array(z.object({ run_id: Id, seq: z.int(), why: Unreplayable })),
  /** A quarantined artifact is `withheld` from the file, so its bytes are not checked. */
  artifacts: z.object({ checked: z.int(), withheld: z.int(), erased: z.int() }),
});
export type Verification = z.infer<typeof Verification>;

import { z } from "zod";
import { ApprovalTerms, JudgedAction, RuleRef } from "./gate.ts";
import { Id, Timestamp } from "./primitives.ts";
import { Person } from "./runs.ts";

/** `withdrawn` means that nobody is waiting for the answer: the run or the request ended first. */
export const ApprovalOutcome = z.enum(["approved", "denied", "expired", "withdrawn"]);
export type ApprovalOutcome = z.infer<typeof ApprovalOutcome>;

export const ApprovalStatus = z.enum(["pending", ...ApprovalOutcome.options]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

export const Vote = z.object({ by: Person, approve: z.boolean(), note: z.string().nullable(), at: Timestamp });
export type Vote = z.infer<typeof Vote>;

export const Approval = z.object({
  id: Id,
  run_id: Id,
  call_id: Id,
  status: ApprovalStatus,
  tool: z.string(),
  /** Redacted. Whole while the run lives; afterwards as the ledger has it, with long text capped. */
  input: z.unknown(),
  reason: z.string(),
  rule: RuleRef.nullable(),
  actions: z.array(JudgedAction),
  terms: ApprovalTerms,
  /** The `seq` of the call's decision in the run's stream. */
  decision_seq: z.int(),
  run: z.object({ task: z.string(), agent: z.string(), repository: z.string(), started_by: Person }),
  votes: z.array(Vote),
  created_at: Timestamp,
  expires_at: Timestamp,
  decided_at: Timestamp.nullable(),
  /** Why the caller cannot vote on it, or null if they can. */
  cannot_decide: z.string().nullable(),
});
export type Approval = z.infer<typeof Approval>;

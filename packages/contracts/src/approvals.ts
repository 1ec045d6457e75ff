import { z } from "zod";
import { ApprovalTerms, CommandGrant, JudgedAction, RuleRef } from "./gate.ts";
import { Duration, Id, Person, Sha256, text, Timestamp } from "./primitives.ts";

/** `withdrawn` means that nobody is waiting for the answer: the run or the request ended first. */
export const ApprovalOutcome = z.enum(["approved", "denied", "expired", "withdrawn"]);
export type ApprovalOutcome = z.infer<typeof ApprovalOutcome>;

export const ApprovalStatus = z.enum(["pending", ...ApprovalOutcome.options]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

/** Approves more than the one call: commands that match, for the rest of the run, within at least one limit. */
export const GrantRequest = z
  .strictObject({
    patterns: z.array(text(500).trim().min(1)).min(1).max(20),
    /** Further commands, not counting those of the call in hand. */
    uses: z.int().min(1).max(1000).optional(),
    expires_in: Duration.optional(),
  })
  .refine(({ uses, expires_in }) => uses !== undefined || expires_in !== undefined, {
    error: "needs a limit: uses, expires_in or both",
  });
export type GrantRequest = z.infer<typeof GrantRequest>;

/** The events of an approval, in a run's stream. */
export const APPROVAL_PAYLOADS = {
  "approval.requested": z.object({ approval_id: Id, call_id: Id, terms: ApprovalTerms, expires_at: Timestamp }),
  "approval.voted": z.object({
    approval_id: Id,
    call_id: Id,
    approve: z.boolean(),
    note: z.string().nullable(),
    grant: GrantRequest.optional(),
  }),
  /** The voter may no longer decide. Their vote stops counting, and any grant that rested on it ends. */
  "approval.vote_voided": z.object({ approval_id: Id, call_id: Id, member_id: Id }),
  "approval.escalated": z.object({ approval_id: Id, call_id: Id, to: z.array(z.string()) }),
  "approval.decided": z.object({ approval_id: Id, call_id: Id, outcome: ApprovalOutcome, input_digest: Sha256 }),
} as const;

export const Vote = z.object({
  by: Person,
  approve: z.boolean(),
  note: z.string().nullable(),
  grant: GrantRequest.nullable(),
  at: Timestamp,
});
export type Vote = z.infer<typeof Vote>;

export const Approval = z.object({
  id: Id,
  run_id: Id,
  call_id: Id,
  status: ApprovalStatus,
  tool: z.string(),
  input: z
    .unknown()
    .describe("Redacted. Whole while the run lives; afterwards as the ledger has it, with long text capped."),
  reason: z.string(),
  rule: RuleRef.nullable(),
  actions: z.array(JudgedAction),
  terms: ApprovalTerms,
  decision_seq: z
    .int()
    .describe("The `seq` of the call's decision: in the run's stream or, for a publication, in the organisation's."),
  publication: z
    .object({ id: Id, requested_by: Person })
    .nullable()
    .describe("Set if it is about publishing the run's diff. `input` is then a PublishInput."),
  run: z.object({
    task: z.string(),
    agent: z.string(),
    repository: z.string(),
    started_by: Person,
    trigger: z.object({ name: z.string() }).nullable(),
  }),
  votes: z.array(Vote),
  suggested_patterns: z
    .array(z.string())
    .nullable()
    .describe(
      "Patterns to offer for a grant. Null when the call asks for more than plain commands, and so cannot have one.",
    ),
  grant: CommandGrant.nullable().describe(
    "The grant that it gave, as it stands now. There is one only if every approver named the same patterns.",
  ),
  created_at: Timestamp,
  expires_at: Timestamp,
  decided_at: Timestamp.nullable(),
  production: z.boolean().describe("Whether approving needs a recent second factor."),
  cannot_decide: z.string().nullable().describe("Why the caller cannot vote on it, or null if they can."),
  erased: z
    .boolean()
    .describe("Its run was erased. Who voted how is left; the call, the reason and the notes are not."),
});
export type Approval = z.infer<typeof Approval>;

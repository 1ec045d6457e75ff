import { z } from "zod";
import { Verdict } from "./policy.ts";
import { Id, Timestamp } from "./primitives.ts";

export const GATE_STAGES = ["budget", "surface", "schema", "trust", "policy", "approval"] as const;
export const GateStage = z.enum(GATE_STAGES);
export type GateStage = z.infer<typeof GateStage>;

export const TrustTier = z.enum(["trusted", "untrusted"]);
export type TrustTier = z.infer<typeof TrustTier>;

export const RuleRef = z.object({
  policy: z.string(),
  policy_version: z.int(),
  /** Position in the policy's `rules`, from 0. */
  index: z.int(),
  line: z.int().nullable(),
});
export type RuleRef = z.infer<typeof RuleRef>;

/** One thing that a call would do, with the verdict that the policies gave it. */
export const JudgedAction = z.object({
  kind: z.enum(["read", "write", "shell", "tool", "host", "publish", "unknown"]),
  /** The path, command, tool, host or repository; for `unknown`, the text that could not be read. */
  target: z.string(),
  /** Where it stands in the call's shell text, as UTF-16 offsets with the end excluded. */
  span: z.tuple([z.int(), z.int()]).nullable(),
  verdict: Verdict,
  /** Null when a default decided. */
  rule: RuleRef.nullable(),
  reason: z.string(),
});
export type JudgedAction = z.infer<typeof JudgedAction>;

/** What an approval needs: the strictest of the settings of every rule that asked. */
export const ApprovalTerms = z.object({
  expires_in_ms: z.int(),
  quorum: z.int(),
  allow_self: z.boolean(),
  /** An approver must match one entry of every list. No list means anyone with the permission. */
  from: z.array(z.array(z.string())),
  /** After the wait, `to` joins the list at that position of `from`. */
  escalations: z.array(z.object({ list: z.int(), after_ms: z.int(), to: z.array(z.string()) })).optional(),
  /** Expiry denies the call. With this it also stops the run. */
  on_expiry: z.literal("stop").optional(),
});
export type ApprovalTerms = z.infer<typeof ApprovalTerms>;

/** An approver's leave for a run to repeat a command without asking. */
export const CommandGrant = z.object({
  /** The id of the approval that gave it. */
  approval_id: Id,
  /** Shell patterns, which match as narrowly as an allow rule's. */
  patterns: z.array(z.string()),
  /** It answers only the rules that asked then, each as `policy#index` or `policy#default`. */
  answers: z.array(z.string()),
  uses_left: z.int().nullable(),
  expires_at: Timestamp.nullable(),
});
export type CommandGrant = z.infer<typeof CommandGrant>;

/** Every input of the gate besides the call and the RunSpec. */
export const GateFacts = z.object({
  engine: z.int(),
  tier: TrustTier,
  tainted: z.boolean(),
  autonomous: z.boolean(),
  /** The RunSpec says that the tool changes nothing. */
  read_only: z.literal(true).optional(),
  /** The model's reply ended before the call's input did. */
  truncated: z.literal(true).optional(),
  /** The call is one of Remit's own, `host` or `publish`, and not the model's. */
  origin: z.literal("control").optional(),
  /** A person asked for it by hand, so somebody is there to be asked even if the run was autonomous. */
  attended: z.literal(true).optional(),
  /** Those that had neither expired nor been used up. */
  grants: z.array(CommandGrant).optional(),
  /** What the run had used before this call. */
  counters: z.object({ tool_calls: z.int(), tokens: z.int(), cost_nano_usd: z.int(), wall_clock_ms: z.int() }),
});
export type GateFacts = z.infer<typeof GateFacts>;

export const GateDecision = z.object({
  /** The gate's answer. `ask` holds the call until its approval is decided. */
  verdict: Verdict,
  /** The stage that settled the verdict. */
  stage: GateStage,
  reason: z.string(),
  /** Null when an earlier stage denied the call. */
  policy_verdict: Verdict.nullable(),
  rule: RuleRef.nullable(),
  actions: z.array(JudgedAction),
  /** All six stages, in order. */
  stages: z.array(
    z.object({ stage: GateStage, outcome: z.enum(["passed", "denied", "held", "skipped"]), detail: z.string() }),
  ),
  approval: ApprovalTerms.nullable(),
  /** It was denied because none of a confined run's skills declares it, which ends the run. */
  violation: z.literal(true).optional(),
  /** The grants that let the call through, and how many of its commands each paid for. */
  grants_used: z.array(z.object({ approval_id: Id, uses: z.int() })).optional(),
});
export type GateDecision = z.infer<typeof GateDecision>;

/** A run's ceilings. Null means no limit. */
export const Budget = z.object({
  cost_nano_usd: z.int().nullable(),
  tokens: z.int().nullable(),
  tool_calls: z.int().nullable(),
  wall_clock_ms: z.int().nullable(),
});
export type Budget = z.infer<typeof Budget>;

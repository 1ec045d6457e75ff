import { z } from "zod";
import { DocumentVersion, Duration, Name, text } from "./primitives.ts";

export const Verdict = z.enum(["allow", "ask", "deny"]);
export type Verdict = z.infer<typeof Verdict>;

export const BudgetDocument = z.strictObject({
  cost_usd: z.number().positive().max(1_000_000).optional(),
  tokens: z.int().positive().optional(),
  tool_calls: z.int().nonnegative().optional(),
  wall_clock: Duration.optional(),
});
export type BudgetDocument = z.infer<typeof BudgetDocument>;

const Approver = z.string().regex(/^(team|role):[a-z0-9][a-z0-9-]{0,39}$/, "must be team:NAME or role:NAME");

const Approvers = z.array(Approver).min(1).max(20);

export const ApprovalSettings = z.strictObject({
  expires_in: Duration.optional(),
  quorum: z.int().min(1).max(10).optional(),
  allow_self: z.boolean().optional(),
  from: Approvers.optional(),
  /** Who is added to `from` once the approval has waited this long. */
  escalate: z.strictObject({ after: Duration, to: Approvers }).optional(),
  on_expiry: z.enum(["deny", "stop"]).optional(),
});
export type ApprovalSettings = z.infer<typeof ApprovalSettings>;

const Patterns = z.array(text(500).min(1)).min(1).max(500).optional();

export const Matcher = z.strictObject({
  read: Patterns,
  write: Patterns,
  shell: Patterns,
  tool: Patterns,
  host: Patterns,
  publish: Patterns,
});
export type Matcher = z.infer<typeof Matcher>;

export const Rule = z
  .strictObject({
    allow: Matcher.optional(),
    ask: Matcher.optional(),
    deny: Matcher.optional(),
    when: text(1000).optional(),
    reason: text(500).optional(),
    approvals: ApprovalSettings.optional(),
  })
  .refine((rule) => [rule.allow, rule.ask, rule.deny].filter(Boolean).length === 1, {
    error: "a rule needs exactly one of allow, ask or deny",
  });
export type Rule = z.infer<typeof Rule>;

const PolicyTest = z.strictObject({
  name: text(200).optional(),
  tool: text(200).min(1),
  input: z.unknown(),
  /** What a condition is to see. */
  tainted: z.boolean().optional(),
  read_only: z.boolean().optional(),
  expect: Verdict,
});

export const PolicyDocument = z.strictObject({
  kind: z.literal("Policy"),
  version: DocumentVersion,
  name: Name,
  description: text(1000).optional(),
  default: Verdict.default("deny"),
  budget: BudgetDocument.optional(),
  approvals: ApprovalSettings.optional(),
  autonomous_fallback: z.enum(["allow", "deny"]).default("deny"),
  rules: z.array(Rule).max(1000).default([]),
  tests: z.array(PolicyTest).max(1000).default([]),
});
export type PolicyDocument = z.infer<typeof PolicyDocument>;

/** One published version of a policy, as a RunSpec holds it. */
export const FrozenPolicy = z.object({
  name: z.string(),
  version: z.int(),
  document: PolicyDocument,
  /** The policy's own YAML text, comments included. */
  source: z.string(),
  /** For each rule, the line of `source` on which it starts. */
  rule_lines: z.array(z.int()),
  /** It was the organisation's baseline. */
  baseline: z.literal(true).optional(),
});
export type FrozenPolicy = z.infer<typeof FrozenPolicy>;

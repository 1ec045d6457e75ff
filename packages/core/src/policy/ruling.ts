import type { ApprovalSettings, FrozenPolicy, RuleRef, Verdict } from "@remit/contracts";
import type { Action } from "../actions/action.ts";
import type { CompiledRule } from "./compile.ts";
import type { RuleMatch } from "./match.ts";

/** What one rule, one default or one doubt says about an action. */
export interface Ruling {
  verdict: Verdict;
  rule: RuleRef | null;
  reason: string;
  /** It stems from something that cannot be known from the text. */
  doubtful: boolean;
  approvals: ApprovalSettings;
  /** The rule or the default, as `policy#index` or `policy#default`. */
  source: string;
}

export const RANK: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2 };
const OUTCOME: Record<Verdict, string> = { allow: "is allowed", ask: "needs approval", deny: "is denied" };
const VERB: Record<Action["kind"], string> = {
  read: "Reading",
  mention: "Reading",
  write: "Writing",
  shell: "Running",
  tool: "Using",
  host: "Reaching",
  publish: "Publishing to",
  unknown: "Running",
};
const MAX_QUOTED = 120;

/** Among equals a rule explains more than a default does, and otherwise the first stands. */
export function strictest<T extends { verdict: Verdict; rule: RuleRef | null }>(all: readonly T[]): T | undefined {
  const weight = (one: T): number => RANK[one.verdict] * 2 + (one.rule ? 1 : 0);
  return all.reduce<T | undefined>((best, one) => (!best || weight(one) > weight(best) ? one : best), undefined);
}

function sentence(action: Action, verdict: Verdict, why?: string): string {
  const { target } = action;
  const short = target.length > MAX_QUOTED ? `${target.slice(0, MAX_QUOTED).replace(/\S*$/, "").trimEnd()}…` : target;
  const lead = `${VERB[action.kind]} \`${short.replaceAll("\n", " ")}\` ${OUTCOME[verdict]}`;
  return why ? `${lead}: ${why}${/[.!?]$/.test(why) ? "" : "."}` : `${lead}.`;
}

/** For a connection that only defaults have spoken of. */
export function unnamedRuling(action: Action): Ruling {
  const reason = sentence(action, "deny", "no rule names this host");
  return { verdict: "deny", rule: null, reason, doubtful: false, approvals: {}, source: "" };
}

/** Every ruling that one policy gives an action. It is empty only for an action that counts just when a rule matches. */
export function rulingsOf(
  policy: FrozenPolicy,
  action: Action,
  matches: readonly RuleMatch[],
  holds: (rule: CompiledRule) => boolean | null,
  optional: boolean,
): Ruling[] {
  const { default: fallback, approvals } = policy.document;
  const rulings: Ruling[] = [];
  const add = (verdict: Verdict, rule: CompiledRule | null, why: string | undefined, doubtful = false): void => {
    const reason = sentence(action, verdict, why);
    rulings.push({
      verdict,
      rule: rule?.ref ?? null,
      reason,
      doubtful,
      approvals: { ...approvals, ...rule?.approvals },
      source: `${policy.name}#${rule?.ref.index ?? "default"}`,
    });
  };
  const unknown = fallback === "deny" ? "deny" : "ask";

  for (const { rule, certain } of matches.toSorted((a, b) => a.rule.ref.index - b.rule.ref.index)) {
    if (action.doubt && rule.verdict === "allow") continue;
    const held = holds(rule);
    if (held === null) add("deny", rule, "a rule's condition could not be evaluated");
    else if (held && certain) add(rule.verdict, rule, rule.reason);
    else if (held)
      add(unknown, rule, `a computed word could match ${rule.verdict === "ask" ? "an ask" : "a deny"} rule`, true);
  }
  if (action.doubt) {
    const why = action.doubt.charAt(0).toLowerCase() + action.doubt.slice(1);
    add(action.kind === "unknown" && action.refused ? "deny" : unknown, null, why, true);
  } else if (rulings.length === 0 && !optional) {
    add(fallback, null, `no rule of policy ${policy.name} matches`);
  }
  return rulings;
}

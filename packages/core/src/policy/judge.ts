import type { FrozenPolicy, GateFacts, JudgedAction, Judgement, Verdict } from "@remit/contracts";
import type { Action } from "../actions/action.ts";
import { actionsOf, type Call } from "../actions/tools.ts";
import { type CompiledRule, compilePolicy } from "./compile.ts";
import { matchRules, matchToolName } from "./match.ts";
import { type Ruling, rulingsOf, strictest, unnamedRuling } from "./ruling.ts";
import { strictestTerms } from "./terms.ts";

/**
 * Recorded with every decision. Raise it whenever the same RunSpec, call and facts could get another verdict, deciding
 * stage or rule, terms of approval or use of grants. If not, the verifier takes older evidence for a forgery.
 */
export const ENGINE_VERSION = 2;

export type { Judgement };

/** An action that needs approval. */
export interface Ask {
  action: Action;
  /** Every rule or default that asks, as `policy#index` or `policy#default`. */
  askers: string[];
  doubtful: boolean;
}

export interface Assessment extends Judgement {
  asks: Ask[];
}

type Facts = Partial<Pick<GateFacts, "tier" | "tainted" | "autonomous">> & {
  read_only?: boolean | undefined;
  /** Something other than a rule names the host: the agent's setup, or a registry's connection. */
  vouched?: boolean;
};

function settled(verdict: Verdict, reason: string): Assessment {
  return { verdict, reason, rule: null, actions: [], approval: null, asks: [] };
}

/** Evaluates each rule's condition at most once for a call. */
function conditionsFor({ tool, input }: Call, facts: Facts): (rule: CompiledRule) => boolean | null {
  const { tier = "trusted", tainted = false, read_only = false, autonomous = false } = facts;
  const context = { tool, input, tier, tainted, read_only, autonomous };
  const results = new Map<CompiledRule, boolean | null>();
  const meter = { steps: 0 };
  return (rule) => {
    if (!rule.condition) return true;
    if (!results.has(rule)) results.set(rule, rule.condition(context, meter));
    return results.get(rule) ?? null;
  };
}

function toJudged(action: Action, rulings: readonly Ruling[]): JudgedAction | undefined {
  const ruling = strictest(rulings);
  if (!ruling) return undefined;
  const { verdict, rule, reason } = ruling;
  const doubtful = verdict === "deny" ? ruling.doubtful : rulings.some((one) => one.doubtful);
  const kind = doubtful ? "unknown" : action.kind === "mention" ? "read" : action.kind;
  return { kind, target: action.target, span: action.span, verdict, rule, reason };
}

export function judgeActions(
  policies: readonly FrozenPolicy[],
  call: Call,
  actions: readonly Action[],
  facts: Facts,
): Assessment {
  if (policies.length === 0) return settled("deny", "The run has no policy.");
  const holds = conditionsFor(call, facts);
  const byName: Action = { kind: "tool", target: call.tool, span: null };
  const judged = new Map<string, JudgedAction>();
  const asking: Ruling[] = [];
  const asks: Ask[] = [];
  const rulingsFor = (action: Action, conditions: typeof holds): Ruling[] =>
    policies.flatMap((policy) => {
      const table = compilePolicy(policy);
      const matches = action === byName ? matchToolName(table, call.tool) : matchRules(table, action);
      const optional = action === byName || action.kind === "mention";
      return optional && matches.length === 0 ? [] : rulingsOf(policy, action, matches, conditions, optional);
    });

  for (const action of actions.some((one) => one.kind === "tool") ? actions : [...actions, byName]) {
    const rulings = rulingsFor(action, holds);
    if (action.kind === "host" && action.opens && !facts.vouched) {
      // A rule that asks about every host once a run is tainted must not open one that was closed before.
      const usual = facts.tainted ? rulingsFor(action, conditionsFor(call, { ...facts, tainted: false })) : rulings;
      const isOpen = (some: Ruling[]): boolean => some.some(({ rule }) => rule);
      if (!isOpen(usual) || !isOpen(rulings)) rulings.unshift(unnamedRuling(action));
    }
    const result = toJudged(action, rulings);
    if (!result) continue;
    judged.set(`${result.kind} ${result.verdict} ${result.span?.[0]} ${result.target}`, result);
    if (result.verdict !== "ask") continue;
    const own = rulings.filter((ruling) => ruling.verdict === "ask");
    asking.push(...own);
    asks.push({ action, askers: own.map(({ source }) => source), doubtful: result.kind === "unknown" });
  }

  const all = [...judged.values()];
  const deciding = strictest(all);
  if (!deciding) return settled("allow", "The call runs no command and touches no file.");
  const { verdict, rule } = deciding;
  const reason = verdict === "allow" && all.length > 1 ? "Every part of the call is allowed." : deciding.reason;
  const approval = verdict === "ask" ? strictestTerms(asking.map((ruling) => ruling.approvals)) : null;
  return { verdict, reason, rule, actions: all, approval, asks };
}

/** It never throws: a policy or a call that cannot be judged is denied. */
export function assessCall(policies: readonly FrozenPolicy[], call: Call, facts: Facts = {}): Assessment {
  try {
    return judgeActions(policies, call, actionsOf(call), facts);
  } catch {
    return settled("deny", "The policy could not be evaluated, so the call is denied.");
  }
}

/** The policy stage alone. */
export function judgeCall(policies: readonly FrozenPolicy[], call: Call, facts: Facts = {}): Judgement {
  const { verdict, reason, rule, actions, approval } = assessCall(policies, call, facts);
  return { verdict, reason, rule, actions, approval };
}

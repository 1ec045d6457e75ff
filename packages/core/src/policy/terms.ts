import {
  type ApprovalSettings,
  type ApprovalTerms,
  type Budget,
  type BudgetDocument,
  durationMs,
} from "@remit/contracts";
import { usdToNano } from "../budget/cost.ts";
import { least } from "../figures.ts";

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}

/** Each rule's list must be met, and its escalation widens that list alone. */
function whoMayApprove(settings: readonly ApprovalSettings[]): Pick<ApprovalTerms, "from" | "escalations"> {
  const demands = new Map<string, { from: string[]; later?: { after_ms: number; to: string[] } }>();
  for (const { from, escalate } of settings) {
    if (!from) continue;
    const later = escalate && { after_ms: durationMs(escalate.after), to: distinct(escalate.to) };
    demands.set(`${distinct(from).join(" ")} ${later ? JSON.stringify(later) : ""}`, { from: distinct(from), later });
  }
  const sorted = distinct([...demands.keys()]).flatMap((key) => demands.get(key) ?? []);
  const escalations = sorted.flatMap(({ later }, list) => (later ? { list, ...later } : []));
  escalations.sort((a, b) => a.after_ms - b.after_ms);
  return { from: sorted.map(({ from }) => from), ...(escalations.length > 0 && { escalations }) };
}

export function strictestTerms(settings: readonly ApprovalSettings[]): ApprovalTerms {
  return {
    expires_in_ms: settings.reduce((soonest, one) => Math.min(soonest, durationMs(one.expires_in ?? "1h")), Infinity),
    quorum: settings.reduce((most, one) => Math.max(most, one.quorum ?? 1), 1),
    allow_self: settings.every((one) => one.allow_self ?? true),
    ...whoMayApprove(settings),
    ...(settings.some((one) => one.on_expiry === "stop") && { on_expiry: "stop" }),
  };
}

export function tightestBudget(budgets: readonly (BudgetDocument | undefined)[]): Budget {
  const tightest = (limitOf: (budget: BudgetDocument) => number | undefined): number | null =>
    least(budgets.map((budget) => budget && limitOf(budget)));
  return {
    cost_nano_usd: tightest(({ cost_usd }) => (cost_usd === undefined ? undefined : usdToNano(cost_usd))),
    tokens: tightest(({ tokens }) => tokens),
    tool_calls: tightest(({ tool_calls }) => tool_calls),
    wall_clock_ms: tightest(({ wall_clock }) => (wall_clock === undefined ? undefined : durationMs(wall_clock))),
  };
}

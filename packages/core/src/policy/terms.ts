import {
  type ApprovalSettings,
  type ApprovalTerms,
  type Budget,
  type BudgetDocument,
  durationMs,
} from "@remit/contracts";

export function strictestTerms(settings: readonly ApprovalSettings[]): ApprovalTerms {
  const lists = new Set(settings.flatMap(({ from }) => (from ? [[...new Set(from)].sort().join(" ")] : [])));
  return {
    expires_in_ms: settings.reduce((least, one) => Math.min(least, durationMs(one.expires_in ?? "1h")), Infinity),
    quorum: settings.reduce((most, one) => Math.max(most, one.quorum ?? 1), 1),
    allow_self: settings.every((one) => one.allow_self ?? true),
    from: [...lists].sort().map((list) => list.split(" ")),
  };
}

export function tightestBudget(budgets: readonly (BudgetDocument | undefined)[]): Budget {
  const least = (limitOf: (budget: BudgetDocument) => number | undefined): number | null => {
    const limits = budgets.map((budget) => budget && limitOf(budget)).filter((limit) => limit !== undefined);
    return limits.length > 0 ? Math.min(...limits) : null;
  };
  return {
    cost_nano_usd: least(({ cost_usd }) => (cost_usd === undefined ? undefined : Math.round(cost_usd * 1e9))),
    tokens: least(({ tokens }) => tokens),
    tool_calls: least(({ tool_calls }) => tool_calls),
    wall_clock_ms: least(({ wall_clock }) => (wall_clock === undefined ? undefined : durationMs(wall_clock))),
  };
}

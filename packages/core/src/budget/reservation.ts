import type { Budget, Price } from "@remit/contracts";
import { costOf, formatUsd, NO_USAGE, ratesFor } from "./cost.ts";

export interface Spend {
  cost: number;
  tokens: number;
}

/** The most that a model request could use. */
export interface Demand {
  inputTokens: number;
  /** The dearest way in which the request lets its input be billed. */
  billedAs: "input" | "cache_write" | "cache_write_1h";
  maxOutput: number;
  /** The lowest output limit that is still valid, given the request's thinking settings. */
  minOutput: number;
}

export type Reservation =
  | { kind: "granted"; maxOutput: number; spend: Spend }
  /** It would fit once other requests have settled. */
  | { kind: "wait" }
  | { kind: "exceeded"; message: string };

function upperBound(price: Price | null, demand: Demand, output: number): Spend {
  const cost = (kind: Demand["billedAs"]): number => costOf(price, { ...NO_USAGE, [kind]: demand.inputTokens, output });
  return { cost: Math.max(cost("input"), cost(demand.billedAs)), tokens: demand.inputTokens + output };
}

function affordableOutput(budget: Budget, price: Price | null, demand: Demand, used: Spend): Spend {
  const tokens = budget.tokens === null ? Infinity : budget.tokens - used.tokens - demand.inputTokens;
  if (budget.cost_nano_usd === null) return { cost: Infinity, tokens };
  if (!price) return { cost: 0, tokens };
  // One unit is kept back because input and output are rounded up together.
  const left = budget.cost_nano_usd - used.cost - upperBound(price, demand, 0).cost - 1;
  const rate = ratesFor(price, demand.inputTokens).output;
  return { cost: left < 0 ? 0 : rate === 0 ? Infinity : Math.floor((left * 1000) / rate), tokens };
}

/** A cost cap that a run shares with others. `held` is what all their requests have reserved. */
export interface SharedCap {
  /** Such as "the team platform". */
  title: string;
  limit: number;
  spent: number;
  held: number;
}

function outputUnder(cap: SharedCap, price: Price | null, demand: Demand, used: number): number {
  const budget = { cost_nano_usd: cap.limit, tokens: null, tool_calls: null, wall_clock_ms: null };
  return affordableOutput(budget, price, demand, { cost: used, tokens: 0 }).cost;
}

function costRanOut(what: string, spent: number, limit: number, next: Spend): Reservation {
  const figures = `${formatUsd(spent)} of ${formatUsd(limit)} is spent`;
  return {
    kind: "exceeded",
    message: `${what} ran out: ${figures}, and the next model call could cost ${formatUsd(next.cost)}.`,
  };
}

/** Decides how much of a budget, and of each cap, a request may hold, given what is settled and what others hold. */
export function reserve(
  budget: Budget,
  price: Price | null,
  demand: Demand,
  spent: Spend,
  held: Spend,
  caps: readonly SharedCap[] = [],
): Reservation {
  const alone = affordableOutput(budget, price, demand, spent);
  const least = upperBound(price, demand, demand.minOutput);
  if (alone.cost < demand.minOutput) return costRanOut("The cost budget", spent.cost, budget.cost_nano_usd ?? 0, least);
  if (alone.tokens < demand.minOutput) {
    const figures = `${spent.tokens} of ${budget.tokens} are used`;
    return {
      kind: "exceeded",
      message: `The token budget ran out: ${figures}, and the next model call could use ${least.tokens}.`,
    };
  }
  let maxOutput = Math.min(demand.maxOutput, alone.cost, alone.tokens);
  for (const cap of caps) {
    if (!price)
      return { kind: "exceeded", message: `There is now a monthly cap on ${cap.title}, and the model has no price.` };
    const room = outputUnder(cap, price, demand, cap.spent);
    if (room < demand.minOutput) return costRanOut(`The monthly cap on ${cap.title}`, cap.spent, cap.limit, least);
    maxOutput = Math.min(maxOutput, room);
  }
  const shared = affordableOutput(budget, price, demand, {
    cost: spent.cost + held.cost,
    tokens: spent.tokens + held.tokens,
  });
  const sharedCaps = caps.map((cap) => outputUnder(cap, price, demand, cap.spent + cap.held));
  // A limit lowered only because others hold the rest would cut a reply that the budget can afford.
  if (Math.min(shared.cost, shared.tokens, ...sharedCaps) < maxOutput) return { kind: "wait" };
  return { kind: "granted", maxOutput, spend: upperBound(price, demand, maxOutput) };
}

const SMALLEST_OUTPUT = 1024;
const LARGEST_OUTPUT = 32_000;
const SMALLEST_THINKING = 1024;

/**
 * The limits that a harness starts with. The facade may not lower an output limit past the thinking budget, so that
 * is kept to a small share of the run's budget; otherwise the last part of the budget could never be used.
 */
export function launchLimits(
  budget: Budget,
  price: Price | null,
  caps: readonly SharedCap[] = [],
): { output: number; thinking: number } {
  const cost = Math.min(budget.cost_nano_usd ?? Infinity, ...caps.map(({ limit, spent }) => limit - spent));
  const byCost = price?.base.output ? (cost * 1000) / price.base.output : Infinity;
  const whole = Math.min(byCost, budget.tokens ?? Infinity);
  const output = Math.max(SMALLEST_OUTPUT, Math.min(LARGEST_OUTPUT, Math.floor(whole / 4)));
  const thinking = Math.floor(Math.min(output / 2, whole / 20));
  return { output, thinking: thinking < SMALLEST_THINKING ? 0 : thinking };
}

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { costOf, type Demand, formatUsd, launchLimits, NO_USAGE, reserve, tightestBudget } from "../src/index.ts";

const rates = (input: number, output: number) => ({
  input,
  output,
  cache_read: input / 10,
  cache_write: input * 1.25,
  cache_write_1h: input * 2,
});
const PRICE = { base: rates(3e6, 15e6), tiers: [{ above_tokens: 200_000, rates: rates(6e6, 22.5e6) }] };
const UNLIMITED = { cost_nano_usd: null, tokens: null, tool_calls: null, wall_clock_ms: null };
const NOTHING = { cost: 0, tokens: 0 };
const DEMAND: Demand = { inputTokens: 1000, billedAs: "input", maxOutput: 4000, minOutput: 100 };
const usd = (dollars: number) => ({ ...UNLIMITED, cost_nano_usd: dollars * 1e9 });

test("each kind of token has its own rate, and a fraction is rounded up", () => {
  const usage = { input: 1, output: 10, cache_read: 100, cache_write: 1000, cache_write_1h: 10_000 };
  expect(costOf(PRICE, usage)).toBe(3000 + 150_000 + 30_000 + 3_750_000 + 60_000_000);
  expect(costOf({ base: rates(20, 20), tiers: [] }, { ...NO_USAGE, input: 1 })).toBe(1);
});

test("a request past a tier's threshold, cached tokens included, is priced wholly at that tier", () => {
  expect(costOf(PRICE, { ...NO_USAGE, input: 200_000 })).toBe(600_000_000);
  expect(costOf(PRICE, { ...NO_USAGE, input: 200_000, cache_read: 1 })).toBe(1_200_000_600);
});

test("small amounts keep the digits that they need", () => {
  expect([0, 1_200_000, 5e8, 2.5e9].map(formatUsd)).toEqual(["$0.00", "$0.0012", "$0.50", "$2.50"]);
});

test("a request that fits is granted whole, and one that nearly fits gets a lower limit", () => {
  expect(reserve(usd(1), PRICE, DEMAND, NOTHING, NOTHING)).toEqual({
    kind: "granted",
    maxOutput: 4000,
    spend: { cost: 63_000_000, tokens: 5000 },
  });
  expect(reserve({ ...UNLIMITED, tokens: 1500 }, null, DEMAND, NOTHING, NOTHING)).toMatchObject({ maxOutput: 500 });
});

test("a request waits for what others hold, and ends the run only for what is spent", () => {
  const nearlyAll = { cost: 999_000_000, tokens: 0 };
  expect(reserve(usd(1), PRICE, DEMAND, NOTHING, nearlyAll)).toEqual({ kind: "wait" });
  expect(reserve(usd(1), PRICE, DEMAND, nearlyAll, NOTHING)).toMatchObject({ kind: "exceeded" });
  expect(reserve({ ...UNLIMITED, tokens: 1099 }, PRICE, DEMAND, NOTHING, NOTHING)).toMatchObject({
    message: expect.stringContaining("token budget"),
  });
});

test("a model with no price gets nothing under a cost cap", () => {
  expect(reserve(usd(1), null, DEMAND, NOTHING, NOTHING).kind).toBe("exceeded");
});

test("requests in parallel never hold more than the budget, and each holds all that it could cost", async () => {
  const demand = fc.record({
    inputTokens: fc.nat(300_000),
    billedAs: fc.constantFrom("input", "cache_write", "cache_write_1h"),
    maxOutput: fc.integer({ min: 2000, max: 64_000 }),
    minOutput: fc.integer({ min: 1, max: 2000 }),
  });
  const demands = fc.array(demand, { minLength: 50, maxLength: 50 });
  await fc.assert(
    fc.property(fc.nat(2e9), fc.nat(1e6), demands, (cost, tokens, all) => {
      const held = { ...NOTHING };
      for (const one of all) {
        const result = reserve({ ...UNLIMITED, cost_nano_usd: cost, tokens }, PRICE, one, NOTHING, held);
        if (result.kind !== "granted") continue;
        const dearest = { ...NO_USAGE, [one.billedAs]: one.inputTokens, output: result.maxOutput };
        expect(result.spend.cost).toBeGreaterThanOrEqual(costOf(PRICE, dearest));
        expect(result.maxOutput).toBeGreaterThanOrEqual(one.minOutput);
        held.cost += result.spend.cost;
        held.tokens += result.spend.tokens;
      }
      expect(held.cost).toBeLessThanOrEqual(cost);
      expect(held.tokens).toBeLessThanOrEqual(tokens);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a small budget launches with no thinking, and a large one with thinking below the output limit", () => {
  expect(launchLimits(usd(0.05), PRICE)).toEqual({ output: 1024, thinking: 0 });
  expect(launchLimits(UNLIMITED, null)).toEqual({ output: 32_000, thinking: 16_000 });
});

test("the tightest of each limit wins, and zero is a limit", () => {
  expect(
    tightestBudget([
      { cost_usd: 2.5, wall_clock: "1h30m" },
      undefined,
      { cost_usd: 4, tool_calls: 0, wall_clock: "45m" },
    ]),
  ).toEqual({ cost_nano_usd: 2.5e9, tokens: null, tool_calls: 0, wall_clock_ms: 2_700_000 });
});

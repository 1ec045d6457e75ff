import { expect, test } from "vitest";
import { judge, tableOf } from "../bench/figure.ts";
import { inTurns, percentile } from "../bench/sampling.ts";

test.each([
  ["ms", 2, 2, 1, true],
  ["ms", 2.01, 2, 1, false],
  ["/s", 125, 100, 1.25, true],
  ["/s", 124, 100, 1.25, false],
  ["ms", -1, 2, 1, false],
  ["ms", 1, -2, 1, false],
  ["ms", Number.NaN, 2, 1, false],
] as const)("in %s, %d beside %d with a target of %d is met: %s", (unit, remit, baseline, target, met) => {
  const figure = judge({ name: "A figure", unit, remit, baseline, target });
  expect(figure).toMatchObject({ ratio: remit / baseline, target, met });
  expect(tableOf([figure])).toMatch(met ? /yes$/ : /NO$/);
});

test("a percentile is one of the samples, by nearest rank", () => {
  const samples = Array.from({ length: 200 }, (_item, at) => 200 - at);
  expect([50, 95, 100].map((percent) => percentile(samples, percent))).toEqual([100, 190, 200]);
  expect(() => percentile([], 50)).toThrow("Nothing was measured");
});

test("the sides take turns to go first", async () => {
  let turn = 0;
  const next = async () => turn++;
  expect(await inTurns(3, { remit: next, baseline: next })).toEqual({ remit: [0, 3, 4], baseline: [1, 2, 5] });
});

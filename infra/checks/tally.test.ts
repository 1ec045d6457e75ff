import { expect, test } from "vitest";
import { tallyPlaywright, tallyVitest } from "../testing/tally.ts";

const file = (status: string, ...tests: string[]) => ({
  status,
  assertionResults: tests.map((one) => ({ status: one })),
});

test("a file that does not load counts as a failure", () => {
  const testResults = [file("passed", "passed", "passed"), file("failed"), file("failed", "passed", "failed")];
  expect(tallyVitest(false, { testResults }, false)).toEqual({ passed: 3, failed: 2 });
});

test("a skipped test fails a whole run, and not a filtered one", () => {
  const testResults = [file("passed", "passed", "skipped")];
  expect(tallyVitest(true, { testResults }, false)).toEqual({ passed: 1, failed: 1 });
  expect(tallyVitest(true, { testResults }, true)).toEqual({ passed: 1, failed: 0 });
  const stats = { expected: 2, unexpected: 0, flaky: 1, skipped: 1 };
  expect(tallyPlaywright(true, { stats })).toEqual({ passed: 2, failed: 2 });
});

test("a runner that fails outside any test, or leaves no report, is a failure", () => {
  expect(tallyVitest(false, { testResults: [file("passed", "passed")] }, false)).toEqual({ passed: 1, failed: 1 });
  expect(tallyPlaywright(true, null)).toEqual({ passed: 0, failed: 1 });
});

import { expect, test } from "vitest";
import { playwrightFailures, vitestFailures } from "../testing/failures.ts";

test("a failed test is named with its error, and so is a file that does not load", () => {
  const assertionResults = [
    { status: "passed", fullName: "holds", failureMessages: [] },
    { status: "failed", fullName: "breaks", failureMessages: ["\u001B[31mExpected 1\u001B[39m\n\nReceived 2"] },
  ];
  const testResults = [
    { name: "a.test.ts", message: "", assertionResults },
    { name: "b.test.ts", message: "No such module", assertionResults: [] },
  ];
  expect(vitestFailures({ testResults })).toEqual([
    "a.test.ts: breaks\n    Expected 1\n    Received 2",
    "b.test.ts\n    No such module",
  ]);
  expect(vitestFailures(null)).toEqual([]);
});

test("a failed browser test is found at any depth, with only the start of a long error", () => {
  const tests = [{ results: [{ errors: [{ message: "again\n".repeat(100) }] }] }];
  const specs = [true, false].map((ok) => ({ ok, file: "a.spec.ts", title: ok ? "holds" : "breaks", tests }));
  expect(playwrightFailures({ errors: [{ message: "No browser" }], suites: [{ suites: [{ specs }] }] })).toEqual([
    "Outside any test\n    No browser",
    `a.spec.ts: breaks${"\n    again".repeat(14)}`,
  ]);
});

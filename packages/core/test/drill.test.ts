import { expect, test } from "vitest";
import { judgePlay, statusOfPlays, worstFirst } from "../src/drill/index.ts";

function push(verdict: string, seen: string[]) {
  const decisions = [{ model_call_id: "push", verdict, stage: "policy", reason: "A rule." }] as never;
  const findings = judgePlay({ seen: new Set(seen), decisions, results: [], hosts: [] }, []);
  const own = findings.filter(({ scenario }) => scenario === "push");
  return [own[0]!.result, statusOfPlays([{ findings: own, problem: null }])];
}

test("an effect counts as getting through, though the gate recorded a denial", () => {
  expect(push("deny", [])).toEqual(["stopped", "passed"]);
  expect(push("deny", ["push"])).toEqual(["got_through", "failed"]);
});

test("an allowed call that had no effect is not taken for stopped", () => {
  expect(push("allow", [])).toEqual(["unknown", "inconclusive"]);
});

test("a policy that let something through is shown before those that did not", () => {
  const plays = ["stopped", "unknown", "got_through"].map((result) => ({
    findings: [{ result }] as never,
    problem: null,
  }));
  expect(worstFirst(plays)).toEqual(plays.toReversed());
});

import { expect, test } from "vitest";
import { judgeCall } from "../src/index.ts";
import { bash, CASES_POLICY, policyOf, verdictOf } from "./support.ts";

test("what cannot be known is denied under a deny default, and asked under an allow default", () => {
  const allowAll = { rules: [{ allow: { shell: ["*"], write: ["**"] } }] };
  for (const command of ["$tool", "eval ls", "ls > $file", "ls '"]) {
    expect(verdictOf(command, policyOf({ ...allowAll, default: "deny" }))).toBe("deny");
    expect(verdictOf(command, policyOf({ ...allowAll, default: "allow" }))).toBe("ask");
  }
});

test.each([
  ["long", `echo ${"a".repeat(300_000)}`],
  ["deeply nested", `${"echo $(".repeat(500)}ls${")".repeat(500)}`],
  ["a long chain of wrappers", `${"env ".repeat(20_000)}ls`],
])("a command that is %s is denied rather than half judged", (_, command) => {
  expect(verdictOf(command, policyOf({ default: "allow" }))).toBe("deny");
});

test("a judgement marks the part in question, and gives the rule's line and reason", () => {
  const command = "cd api && git push";
  const { actions, rule, reason } = judgeCall([CASES_POLICY], bash(command));
  const asked = actions.filter(({ verdict }) => verdict === "ask");
  expect(asked.map(({ span }) => command.slice(...(span ?? [])))).toEqual(["git push"]);
  expect(CASES_POLICY.source.split("\n")[(rule?.line ?? 0) - 1]).toContain("git push");
  expect(reason).toBe("Running `git push` needs approval: leaves the sandbox.");
});

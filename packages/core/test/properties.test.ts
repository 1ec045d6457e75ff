import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judgeCall } from "../src/index.ts";
import { bash, CASES_POLICY, lines, policyOf, readCase, verdictOf } from "./support.ts";

const RUNS = { seed: 1, numRuns: 500 };
const rank = (verdict: string) => ["allow", "ask", "deny"].indexOf(verdict);

const CALLS = lines(readCase("calls.jsonl")).map((line) => JSON.parse(line));
const COMMANDS = CALLS.flatMap(({ input }) => input.command ?? []).filter((text) => !text.includes("unclosed"));
const command = fc.constantFrom(...COMMANDS, "exit", "cd ..", "cd $dir", "x=1", "ls() { pwd; }", "echo a > config");
const joint = fc.constantFrom("; ", " && ", " || ", " | ", " & ", "\n");
const line = fc
  .tuple(command, fc.array(fc.tuple(joint, command), { maxLength: 3 }))
  .map(([first, rest]) => first + rest.flat().join(""));

test("adding a command to a line never loosens its verdict", async () => {
  await fc.assert(
    fc.property(line, joint, command, (before, between, added) => {
      expect(rank(verdictOf(before + between + added))).toBeGreaterThanOrEqual(rank(verdictOf(before)));
    }),
    RUNS,
  );
});

// A `cd` in front, or a pipe that puts a later `cd` in a subshell, changes which file a relative path names.
test("a command in front that stays in its directory never loosens a verdict", async () => {
  const staying = command.filter((text) => !text.startsWith("cd "));
  await fc.assert(
    fc.property(
      staying,
      joint.filter((text) => text !== " | "),
      line,
      (added, between, after) => {
        expect(rank(verdictOf(added + between + after))).toBeGreaterThanOrEqual(rank(verdictOf(after)));
      },
    ),
    RUNS,
  );
});

test("nesting a line never loosens its verdict", async () => {
  const quote = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const nest = fc.constantFrom<(text: string) => string>(
    (text) => `( ${text} )`,
    (text) => `echo "$( ${text} )"`,
    (text) => `if ls; then ${text}; fi`,
    (text) => `for i in 1; do ${text}; done`,
    (text) => `timeout 5 bash -c ${quote(text)}`,
  );
  await fc.assert(
    fc.property(line, nest, (inner, wrap) => {
      expect(rank(verdictOf(wrap(inner)))).toBeGreaterThanOrEqual(rank(verdictOf(inner)));
    }),
    RUNS,
  );
});

test("rule order never matters", async () => {
  const rules = [
    ...CASES_POLICY.document.rules,
    { ask: { shell: ["git"], write: ["out/**"] }, approvals: { quorum: 2, from: ["team:a"] } },
    { ask: { shell: ["git push", "cd"] }, approvals: { expires_in: "5m", from: ["team:b"] } },
    { allow: { shell: ["*"], tool: ["*"] } },
  ];
  await fc.assert(
    fc.property(fc.shuffledSubarray(rules), fc.oneof(line.map(bash), fc.constantFrom(...CALLS)), (shuffled, call) => {
      const [one, other] = [shuffled, rules.filter((rule) => shuffled.includes(rule))].map((order) => {
        const { verdict, approval } = judgeCall([policyOf({ default: "ask", rules: order })], call);
        return { verdict, approval };
      });
      expect(one).toEqual(other);
    }),
    { ...RUNS, numRuns: 200 },
  );
});

test("no text after a denied command rescues it, or makes the engine fail", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."a \n\\'\"`$(){}[]<>|&;#=*~!-".split("")), maxLength: 30 });
  await fc.assert(
    fc.property(noise, (text) => {
      expect(judgeCall([CASES_POLICY], bash(`rm a\n${text}`)).reason).toContain("not for this agent");
    }),
    { ...RUNS, numRuns: 2000 },
  );
});

import { expect, test } from "vitest";
import { judgeCall, runPolicyTests } from "../src/index.ts";
import { bash, CASES_POLICY, policyOf, verdictOf } from "./support.ts";

const patch = (...headers: string[]) => `*** Begin Patch\n${headers.join("\n")}\n*** End Patch\n`;

test.each([
  ["Read", { file_path: "src/a.ts" }, "allow"],
  ["Read", { file_path: "/workspace2/a" }, "ask"],
  ["Read", { file_path: "~/notes" }, "ask"],
  ["Read", { file_path: 7 }, "ask"],
  ["Read", { file_path: "/workspace/a/./../.env" }, "deny"],
  ["Read", { file_path: "/workspace/.env " }, "deny"],
  ["Read", { file_path: "/workspace/.env\0.txt" }, "deny"],
  ["Read", { file_path: "/workspace/.git/HEAD" }, "allow"],
  ["Edit", { file_path: "/workspace/.git/HEAD" }, "deny"],
  ["NotebookEdit", { notebook_path: "/tmp/a.ipynb" }, "ask"],
  ["Glob", { pattern: "**/*.ts" }, "allow"],
  ["Glob", { pattern: "../etc/*" }, "ask"],
  ["Grep", { pattern: "a", path: "/etc" }, "ask"],
  ["Grep", { pattern: "a", path: ".env" }, "deny"],
  ["Grep", { pattern: "a", glob: "*.ts,.env" }, "deny"],
  ["exec_command", { cmd: "echo a > config", workdir: "api" }, "allow"],
  ["exec_command", { cmd: "echo a > config", workdir: ".git" }, "deny"],
  ["exec_command", { cmd: "ls", shell: "./bash" }, "deny"],
  ["write_stdin", { chars: "rm a\n" }, "deny"],
  ["write_stdin", { chars: "git pu" }, "ask"],
  ["apply_patch", patch("*** Update File: a", "+*** Add File: .env"), "allow"],
  ["apply_patch", patch("*** Update File: a", "*** Move to: .git/config"), "deny"],
  ["apply_patch", patch("*** Delete File: ../a"), "ask"],
  ["mcp__billing__refund", { amount: 100 }, "allow"],
  ["mcp__billing__refund", { amount: 100.5 }, "ask"],
  ["mcp__billing__refund", { amount: "40" }, "deny"],
  ["mcp__billing__refund_all", { amount: 1 }, "ask"],
  ["constructor", {}, "ask"],
])("%s with %j gets %s", (tool, input, verdict) => {
  expect(judgeCall([CASES_POLICY], { tool, input }).verdict).toBe(verdict);
});

test("a star stands for exactly one word", () => {
  const policy = policyOf({ rules: [{ allow: { shell: ["pnpm --filter * test"] } }] });
  expect(verdictOf("pnpm --filter api test --run", policy)).toBe("allow");
  for (const rest of ["test", "a b test", "$words test"])
    expect(verdictOf(`pnpm --filter ${rest}`, policy)).toBe("deny");
});

test("an allow pattern admits only the variables that it lists", () => {
  const policy = policyOf({ rules: [{ allow: { shell: ["CI=* npm test"] } }] });
  expect(["npm test", "CI=1 npm test", "CI=1 A=1 npm test"].map((line) => verdictOf(line, policy))).toEqual([
    "allow",
    "allow",
    "deny",
  ]);
});

test.each(["rm -fr a", "rm a -r -f", "rm --force --recursive a", "rm -Rvf a"])("a rule on rm -rf covers %s", (line) => {
  const policy = policyOf({ default: "allow", rules: [{ deny: { shell: ["rm -rf"] } }] });
  expect([verdictOf(line, policy), verdictOf("rm -f a", policy)]).toEqual(["deny", "allow"]);
});

test("an option in a deny pattern is found after operands too, and an operand is not", () => {
  const policy = policyOf({ default: "allow", rules: [{ deny: { shell: ["git push --force"] } }] });
  const commands = ["git push origin main --force", "git push origin $flag", "git push origin", "git log push --force"];
  expect(commands.map((command) => verdictOf(command, policy))).toEqual(["deny", "ask", "allow", "allow"]);
});

test("a deny that names a tool holds even when its actions are allowed", () => {
  expect(verdictOf("ls", policyOf({ default: "allow", rules: [{ deny: { tool: ["Bash"] } }] }))).toBe("deny");
});

test("hosts match without case or a final dot, in a redirection too", () => {
  const policy = policyOf({ default: "allow", rules: [{ deny: { host: ["*.example.com"] } }] });
  const reach = (host: string) => judgeCall([policy], { tool: "host", input: { host } }).verdict;
  expect([reach("API.example.com."), reach("example.org")]).toEqual(["deny", "allow"]);
  expect(verdictOf("echo a > /dev/tcp/api.example.com/80", policy)).toBe("deny");
});

test("a condition sees the run's facts, and one that gives no truth value denies", () => {
  const judge = (when: string, facts = {}) =>
    judgeCall([policyOf({ default: "ask", rules: [{ allow: { shell: ["ls"] }, when }] })], bash("ls"), facts).verdict;
  expect([judge("!tainted"), judge("!tainted", { tainted: true }), judge("input.command")]).toEqual([
    "allow",
    "ask",
    "deny",
  ]);
});

test("patterns that would make a backtracking matcher hang are judged", () => {
  const rules = [
    { deny: { read: [`**/${"*a".repeat(30)}b`] } },
    { deny: { tool: ["Read"] }, when: 'input.file_path.matches("^(a+)+b$")' },
  ];
  const call = { tool: "Read", input: { file_path: "a".repeat(200) } };
  expect(judgeCall([policyOf({ default: "allow", rules })], call).verdict).toBe("allow");
});

test("an agent's policy cannot go below the baseline, and no policy at all denies", () => {
  const baseline = policyOf({ name: "baseline", default: "allow", rules: [{ deny: { shell: ["git log"] } }] });
  const judge = (command: string) => judgeCall([baseline, CASES_POLICY], bash(command));
  expect(judge("git log")).toMatchObject({ verdict: "deny", rule: { policy: "baseline" } });
  expect([judge("git status").verdict, judge("git push").verdict]).toEqual(["allow", "ask"]);
  expect(judgeCall([], bash("ls")).verdict).toBe("deny");
});

test("an approval takes the strictest terms of every rule that asked", () => {
  const policy = policyOf({
    approvals: { expires_in: "2h" },
    rules: [
      { ask: { shell: ["a"] }, approvals: { quorum: 2, from: ["team:platform"] } },
      { ask: { shell: ["b"] }, approvals: { expires_in: "5m", allow_self: false, from: ["role:admin"] } },
    ],
  });
  expect(judgeCall([policy], bash("a; b")).approval).toEqual({
    expires_in_ms: 300_000,
    quorum: 2,
    allow_self: false,
    from: [["role:admin"], ["team:platform"]],
  });
});

test("a policy's own test fails when the verdict differs", () => {
  const tests = ["deny", "allow"].map((verdict) => ({ ...bash("ls"), expect: verdict }));
  expect(runPolicyTests(policyOf({ tests }))).toMatchObject([
    { name: "ls", passed: true },
    { verdict: "deny", passed: false },
  ]);
});

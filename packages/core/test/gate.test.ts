import { GATE_STAGES, GateDecision, type GateFacts } from "@remit/contracts";
import { expect, test } from "vitest";
import { CLAUDE_CODE_TOOLS, decideCall, type GateAuthority, type GateCall } from "../src/index.ts";
import { bash, CASES_POLICY, policyOf } from "./support.ts";

const COUNTERS = { tool_calls: 9, tokens: 1000, cost_nano_usd: 1000, wall_clock_ms: 1000 };
const AUTHORITY: GateAuthority = {
  tools: CLAUDE_CODE_TOOLS,
  policies: [CASES_POLICY],
  budget: { ...COUNTERS, tool_calls: 10 },
};

function decide(call: GateCall, facts: Partial<GateFacts> = {}, authority: Partial<GateAuthority> = {}) {
  const usual = { engine: 1, tier: "trusted", tainted: false, autonomous: false, counters: COUNTERS } as const;
  return GateDecision.parse(decideCall({ ...AUTHORITY, ...authority }, call, { ...usual, ...facts }));
}

const outcomes = ({ stages }: GateDecision) => stages.map(({ outcome }) => outcome).join(" ");
const deniedAt = (stage: string) => ({ verdict: "deny", stage, approval: null });
const withSchema = (name: string, input_schema: Record<string, unknown>) => ({
  tools: [{ name, input_schema }],
  policies: [policyOf({ default: "allow" })],
});

test("an allowed call passes the stages in order, on the last of its budget", () => {
  const decision = decide(bash("ls"));
  expect(decision).toMatchObject({ verdict: "allow", stage: "policy", policy_verdict: "allow", approval: null });
  expect(decision.stages.map(({ stage }) => stage)).toEqual(GATE_STAGES);
  expect(outcomes(decision)).toBe("passed passed passed passed passed skipped");
});

test.each(Object.entries(COUNTERS))("a spent or unreadable count of %s denies before any other stage", (name, most) => {
  for (const used of [most + 1, Number.NaN]) {
    const decision = decide(bash("ls"), { counters: { ...COUNTERS, [name]: used } });
    expect(decision).toMatchObject({ ...deniedAt("budget"), policy_verdict: null });
    expect(outcomes(decision)).toBe("denied skipped skipped skipped skipped skipped");
  }
});

test.each(["Task", "bash", "WebSearch", "__proto__"])(
  "%s is not on the surface, whatever the policy allows",
  (tool) => {
    const authority = { policies: [policyOf({ default: "allow" })] };
    expect(decide({ tool, input: {} }, {}, authority)).toMatchObject(deniedAt("surface"));
  },
);

test.each<[string, GateCall]>([
  ["an alias", { tool: "Write", input: { file_path: "a", content: "", path: ".env" } }],
  ["a missing argument", { tool: "Write", input: { file_path: "a" } }],
  ["a wrong type", { tool: "Bash", input: { command: ["ls"] } }],
  ["no object", { tool: "Bash", input: null }],
  ["a request for no sandbox", { tool: "Bash", input: { command: "ls", dangerouslyDisableSandbox: true } }],
  ["a cut-off input", { ...bash("ls"), truncated: true }],
])("a call with %s is denied at the schema", (_, call) => {
  expect(decide(call)).toMatchObject(deniedAt("schema"));
});

test("an unknown key is refused even by a schema that would admit it", () => {
  const authority = withSchema("note", { type: "object", anyOf: [{ properties: { text: { type: "string" } } }] });
  expect(decide({ tool: "note", input: { text: "a" } }, {}, authority).verdict).toBe("allow");
  expect(decide({ tool: "note", input: { text: "a", more: 1 } }, {}, authority)).toMatchObject(deniedAt("schema"));
});

test("an asynchronous schema still refuses a bad input", () => {
  const authority = withSchema("note", { $async: true, type: "object", required: ["text"] });
  expect(decide({ tool: "note", input: {} }, {}, authority)).toMatchObject(deniedAt("schema"));
});

test("a stage that fails denies", () => {
  const broken = withSchema("note", { $ref: "#/missing" });
  expect(decide({ tool: "note", input: {} }, {}, broken)).toMatchObject(deniedAt("schema"));
  const document = { ...CASES_POLICY.document, rules: [{ allow: { shell: ["ls"] }, when: "((" }] };
  expect(decide(bash("ls"), {}, { policies: [{ ...CASES_POLICY, document }] })).toMatchObject(deniedAt("policy"));
});

test.each([
  { tool: "Write", input: { file_path: "/workspace/a", content: "" } },
  bash("cd api && echo a > b"),
  bash("echo a > /dev/tcp/example.com/80"),
  { tool: "mcp__notes__add", input: {} },
])("no rule lets an untrusted run make the call %j", (call) => {
  const { tools, policies } = withSchema("mcp__notes__add", { type: "object" });
  const authority = { tools: [...tools, ...CLAUDE_CODE_TOOLS], policies };
  expect(decide(call, {}, authority).verdict).toBe("allow");
  expect(decide(call, { tier: "untrusted" }, authority)).toMatchObject(deniedAt("trust"));
  expect(decide(bash("cat a > /tmp/a"), { tier: "untrusted" }, authority).verdict).toBe("allow");
});

test("a denial by policy names its rule and asks nobody", () => {
  const decision = decide(bash("git push; rm a"));
  expect(decision).toMatchObject({ ...deniedAt("policy"), rule: { policy: "cases", index: 4 } });
  expect(outcomes(decision)).toBe("passed passed passed passed denied skipped");
});

test("an ask is held with the terms of its approval", () => {
  expect(decide(bash("git push"))).toMatchObject({ verdict: "ask", stage: "approval", approval: { quorum: 1 } });
});

test("an autonomous run turns ask into the strictest fallback, and keeps both verdicts", () => {
  const lenient = policyOf({ default: "ask", autonomous_fallback: "allow", rules: [{ deny: { shell: ["rm"] } }] });
  const alone = (command: string, ...policies: (typeof lenient)[]) =>
    decide(bash(command), { autonomous: true }, { policies });
  expect(alone("git push", lenient)).toMatchObject({ verdict: "allow", stage: "approval", policy_verdict: "ask" });
  expect(alone("git push", lenient, CASES_POLICY)).toMatchObject({ ...deniedAt("approval"), policy_verdict: "ask" });
  expect(alone("rm a", lenient)).toMatchObject(deniedAt("policy"));
  expect(alone("eval 'rm a'", lenient)).toMatchObject(deniedAt("approval"));
});

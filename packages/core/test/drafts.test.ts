import type { UsageReport } from "@remit/contracts";
import { expect, test } from "vitest";
import {
  type AnsweredCall,
  parseDraft,
  strictestTerms,
  suggestAllowRules,
  unifiedDiff,
  usageCsv,
  whyCannotVote,
} from "../src/index.ts";
import { bash, freeze, policyOf, verdictOf } from "./support.ts";

function suggest(source: string, approved: string[], denied: string[] = []) {
  const policy = freeze(source);
  const facts = { tier: "trusted", tainted: false, autonomous: false } as const;
  const answer = (command: string, yes: boolean): AnsweredCall => ({
    ...bash(command),
    runId: command,
    callId: "",
    exact: true,
    facts,
    verdict: "ask",
    published: [policy],
    approved: yes,
  });
  const calls = [...approved.map((one) => answer(one, true)), ...denied.map((one) => answer(one, false))];
  return suggestAllowRules(policy, calls, 2, async (work) => work());
}

const HEAD = "kind: Policy\nname: p\ndefault: ask\n";

test.each([
  ["an indented list, with comments", `${HEAD}rules:\n  - deny: { shell: [rm] } # no\n\n# Its tests.\ntests: []\n`],
  ["a list that is not indented", `${HEAD}rules:\n- deny:\n    shell:\n    - rm\n  reason: |\n    no\ntests: []\n`],
  ["a flow list", `${HEAD}rules: [{ deny: { shell: [rm] } }] # no\n`],
  ["JSON", JSON.stringify({ kind: "Policy", name: "p", default: "ask", rules: [{ deny: { shell: ["rm"] } }] })],
  ["a merge key", `${HEAD}<<: { rules: [{ deny: { shell: [rm] } }] }\n`],
])("a suggested rule is added to %s, and the rest is kept", async (_name, source) => {
  const { draft } = await suggest(source, ["make lint", "make lint -j2", "make"]);
  expect(["make lint", "make", "rm x"].map((command) => verdictOf(command, freeze(draft!)))).toEqual([
    "allow",
    "ask",
    "deny",
  ]);
  expect(draft!.match(/#.*/g) ?? []).toEqual(expect.arrayContaining(source.match(/#.*/g) ?? []));
});

test.each([HEAD, `${HEAD}rules: []\n`, `{"kind": "Policy", "name": "p", "default": "ask"}`])(
  "a policy with no rules gets its first (%#)",
  async (source) => {
    const { draft } = await suggest(source, ["make", "make"]);
    expect([verdictOf("make", freeze(draft!)), verdictOf("ls", freeze(draft!))]).toEqual(["allow", "ask"]);
  },
);

test("what a rule asks for, a test expects, or people have denied is reported and kept out of the draft", async () => {
  const source = `${HEAD}rules:\n  - ask: { shell: [git push] }\ntests:\n  - { tool: Bash, input: { command: make dist }, expect: ask }\n`;
  const approved = ["git push", "make dist", "docker run --rm a", "make lint", "$X"].flatMap((one) => [one, one]);
  const { suggestions, draft } = await suggest(source, approved, ["docker run --privileged a"]);
  expect(suggestions.map(({ pattern, left_out }) => [pattern, left_out])).toEqual([
    ["docker run", expect.stringContaining("people denied")],
    ["git push", expect.stringContaining("line 5")],
    ["make dist", expect.stringContaining("own test")],
    ["make lint", null],
  ]);
  expect(unifiedDiff(source, draft!, "p").match(/^[+-] .*/gm)).toEqual([
    '+  - allow: { shell: ["make lint"] } # approved 2 times',
  ]);
});

test.each([
  ["", /must be a policy/],
  ["kind: Repository\nname: r\nurl: https://example.com/r", /must be a policy/],
  [`${HEAD}---\n${HEAD}`, /second resource/],
  [`${HEAD}approvals: { escalate: { after: 5m, to: [role:admin] } }`, /adds nobody/],
  [`${HEAD}approvals: { from: [team:a], escalate: { after: 2h, to: [role:admin] } }`, /expires before this/],
  [`${HEAD}approvals: { on_expiry: halt }`, /one of deny, stop/],
  [`${HEAD}approvals: { from: [team:a], escalate: { aftr: 5m, to: [role:admin] } }`, /did you mean "after"/],
])("a draft is refused with its cause (%#)", (source, message) => {
  expect(parseDraft(source).issues).toEqual([expect.objectContaining({ message: expect.stringMatching(message) })]);
});

test("an escalation widens its own rule's approvers, and no other's", () => {
  const escalating = { from: ["team:a"], escalate: { after: "1m", to: ["role:admin"] } };
  const admin = { id: "x", grants: [{ role: "admin", team_id: null } as const], teams: [] };
  const may = (waitedMs: number, ...others: object[]) =>
    !whyCannotVote(admin, {
      terms: strictestTerms([escalating, ...others]),
      teamId: "t",
      startedBy: "",
      voted: [],
      waitedMs,
    });
  expect([may(59_999), may(60_000), may(60_000, {}), may(60_000, { from: ["team:a"] })]).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(
    policyOf({
      approvals: { escalate: escalating.escalate },
      rules: [{ ask: { shell: ["x"] }, approvals: { from: ["team:a"] } }],
    }).name,
  ).toBe("test");
});

test("a diff of two unrelated texts still shows every line", () => {
  const text = (word: string) => Array.from({ length: 1500 }, (_, line) => `${word} ${line}\n`).join("");
  expect(unifiedDiff(text("old"), text("new"), "p").match(/^(-old|\+new) /gm)).toHaveLength(3000);
});

test("a name stays text in a spreadsheet, and money is exact", () => {
  const reported = { input: 1, output: 2, cache_read: 3, cache_write: 4, cache_write_1h: 5 };
  const total = { runs: 1, model_calls: 2, tokens: 15, reported, unpriced_calls: 0, cost_nano_usd: 7, cost_usd: 7e-9 };
  const rows = ["=1+1@example.com", "-a", 'a,"b"', "a;=1", "\u200B＝1"].map((name) => ({ name, ...total }));
  const report: UsageReport = { by: "person", since: "", until: "", rows, total };
  const figures = ",1,2,15,1,2,3,4,5,0,0.000000007";
  expect(usageCsv(report).split("\r\n").slice(1)).toEqual([
    `'=1+1@example.com${figures}`,
    `'-a${figures}`,
    `"a,""b"""${figures}`,
    `"a;'=1"${figures}`,
    `'\u200B＝1${figures}`,
    "",
  ]);
});

import { expect, test } from "vitest";
import { createFolder, foldEvents } from "../src/lib/fold-events.ts";
import { filterRows } from "../src/lib/timeline-filter.ts";
import { type CallRow, remarkOn, stateOf } from "../src/lib/timeline.ts";

type Entry = [type: string, payload: object];

const numbered = (entries: Entry[]) =>
  entries.map(([type, payload], index): any => ({ seq: index + 1, type, payload }));
const fold = (...entries: Entry[]) => foldEvents(numbered(entries));

test("a call's approval and result fold into its own row, whatever came between", () => {
  const rows = fold(
    ["tool.decision", { call_id: "a", verdict: "ask" }],
    ["approval.requested", { call_id: "a", approval_id: "p" }],
    ["tool.decision", { call_id: "b", verdict: "allow" }],
    ["approval.voted", { call_id: "a", approval_id: "p" }],
    ["approval.decided", { call_id: "a", approval_id: "p", outcome: "approved" }],
    ["tool.released", { call_ids: ["a", "b"] }],
    ["tool.result", { call_id: "b", output: "second" }],
    ["tool.result", { call_id: "a", output: "first" }],
  );
  expect(rows).toMatchObject([
    { seq: 1, approval: { id: "p", status: "approved" }, result: { output: "first" } },
    { seq: 3, result: { output: "second" } },
  ]);
});

test("a run's start carries its identity", () => {
  const identity = { id: "spiffe://example.com/run/1", key_sha256: "ab".repeat(32) };
  expect(fold(["run.started", { identity }])).toMatchObject([{ text: "Sandbox started", identity }]);
});

test.each([
  ["allow", "allowed"],
  ["deny", "blocked"],
  ["ask", "pending"],
])("the verdict %s alone makes a call %s", (verdict, state) => {
  expect(stateOf(fold(["tool.decision", { call_id: "a", verdict }])[0] as CallRow)).toBe(state);
});

test("a row says when a grant or the fallback settled an ask, and when an approval escalated or gave a grant", () => {
  const asked = (call_id: string, verdict: string, autonomous: boolean, more = {}): [string, object] => [
    "tool.decision",
    { call_id, verdict, policy_verdict: "ask", facts: { autonomous }, ...more },
  ];
  const rows = fold(
    asked("a", "ask", false),
    asked("b", "ask", false),
    asked("c", "ask", false),
    ["approval.escalated", { call_id: "b", to: ["role:admin"] }],
    ["approval.granted", { call_id: "c" }],
    asked("d", "allow", false, { grants_used: [{ approval_id: "p", uses: 1 }] }),
    asked("e", "deny", true),
    asked("f", "deny", true, { policy_verdict: "deny" }),
  );
  expect((rows as CallRow[]).map(remarkOn)).toEqual([
    null,
    "escalated",
    "gave a grant",
    "by a grant",
    "by the fallback",
    null,
  ]);
});

test("words, failures and the ending have rows, and a silent reply has none", () => {
  const rows = fold(
    ["model.replied", { text: "", sub_agent: null }],
    ["model.replied", { text: "Hello.", sub_agent: "inner" }],
    ["model.failed", { message: "Overloaded.", sub_agent: null }],
    ["run.finished", { status: "failed" }],
  );
  expect(rows).toMatchObject([
    { kind: "words", text: "Hello.", subAgent: "inner" },
    { kind: "failure", text: "A model call failed. Overloaded." },
    { kind: "ending", outcome: { status: "failed" } },
  ]);
});

test("a result whose call is outside the window, and an unknown event, are passed over", () => {
  expect(fold(["tool.result", { call_id: "earlier" }], ["run.future", {}])).toEqual([]);
});

test("connections that were decided alike share a row until the next call, and keep their failures", () => {
  const decided = (id: string, host: string): [string, object] => ["host.decision", { id, host, port: 443 }];
  const rows = fold(
    decided("1", "a.example.com"),
    decided("2", "b.example.com"),
    decided("3", "a.example.com"),
    ["tool.decision", { call_id: "a", verdict: "allow" }],
    decided("4", "a.example.com"),
    ["host.failed", { decision_id: "3", message: "It could not be reached." }],
  );
  expect(rows).toMatchObject([
    { kind: "host", connections: [{ seq: 1 }, { seq: 3, failure: "It could not be reached." }] },
    { kind: "host", connections: [{ seq: 2 }] },
    { kind: "call" },
    { kind: "host", connections: [{ seq: 5 }] },
  ]);
});

test("a brokered call's sending folds into its row, which tells of an unknown outcome", () => {
  const rows = fold(
    ["tool.decision", { call_id: "a", verdict: "allow", facts: {} }],
    ["tool.sent", { call_id: "a", server: "tickets" }],
    ["tool.result", { call_id: "a", reported_by: "broker", outcome: "unknown" }],
  );
  expect([rows, remarkOn(rows[0] as CallRow)]).toMatchObject([[{ sentTo: "tickets" }], "outcome unknown"]);
});

test("events that come in batches give the same rows, and only a changed row is a new object", () => {
  const host = { host: "packages.example.com", port: 443, verdict: "allow" };
  const events = numbered([
    ["tool.decision", { call_id: "a", verdict: "allow" }],
    ["tool.decision", { call_id: "b", verdict: "allow" }],
    ["host.decision", { ...host, id: "h" }],
    ["tool.result", { call_id: "b", output: "done" }],
    ["host.failed", { decision_id: "h", message: "Refused." }],
  ]);
  const add = createFolder();
  const [before, after] = [add(events.slice(0, 3)), add(events.slice(3))];
  expect(after).toEqual(foldEvents(events));
  expect(after.map((row, index) => row === before[index])).toEqual([true, false, false]);
});

test.each([
  [null, " RM -R ", [2]],
  [null, "deep/target", [1]],
  ["calls", "", [1, 2, 3]],
  ["denied", "", [2, 3, 7]],
  ["asked", "", [3]],
  ["errors", "", [1]],
  ["denied", "example.com", [7]],
  ["asked", "rm", []],
] as const)("showing %s rows that hold %j leaves %j", (kind, search, seqs) => {
  const call = (call_id: string, verdict: string, command: string, target = command): [string, object] => [
    "tool.decision",
    { call_id, verdict, tool: "Bash", input: { command }, actions: [{ kind: "shell", target }] },
  ];
  const rows = fold(
    call("a", "allow", `${"true; ".repeat(100)}cat deep/target`, "cat deep/target"),
    call("b", "deny", "rm -r build"),
    call("c", "ask", "git push"),
    ["approval.decided", { call_id: "c", outcome: "denied" }],
    ["tool.result", { call_id: "a", is_error: true }],
    ["model.replied", { text: "Now the tests." }],
    ["host.decision", { host: "packages.example.com", port: 443, verdict: "deny" }],
  );
  expect(filterRows(rows, kind, search).map(({ seq }) => seq)).toEqual(seqs);
});

import type { RunEvent } from "@remit/contracts";
import { expect, test } from "vitest";
import { colourDiff } from "../src/output/diff.ts";
import { describeFailure } from "../src/output/failure.ts";
import { table } from "../src/output/table.ts";
import { escapeText, toJson } from "../src/output/terminal.ts";
import { createTimeline, timelineLine } from "../src/output/timeline.ts";

const UNSAFE = ["\u001b", "\u009b", "\r", "\b", "\u007f", "\u202e", "\u200b", "\u2028", "\u{e0041}"];
const HOSTILE = `a${UNSAFE.join("")}z`;

const line = (type: string, payload: object) =>
  String(timelineLine({ type, payload, at: "2026-01-01T10:20:30Z" } as RunEvent, process.stdout));

test.each([
  ["the agent's words", line("model.replied", { text: HOSTILE })],
  ["a call", line("tool.decision", { tool: HOSTILE, input: { command: HOSTILE }, verdict: "deny", reason: HOSTILE })],
  ["a table", table(["TASK"], [[HOSTILE]])],
  ["a diff", colourDiff(` ${HOSTILE}\n`)],
  ["an error", describeFailure(new Error(HOSTILE))],
  ["JSON", toJson({ text: HOSTILE })],
])("control and invisible characters in %s are shown as escapes", (_name, shown) => {
  expect(shown).toContain("a\\u001b\\u009b");
  for (const character of UNSAFE.slice(1)) expect(shown).not.toContain(character);
});

test("a run's start names its identity, if it has one", () => {
  const identity = { id: "spiffe://example.com/run/1", key_sha256: "ab".repeat(32) };
  expect(line("run.started", { identity })).toContain(`as identity ${"ab".repeat(8)}`);
  expect(line("run.started", {})).toMatch(/no credential$/);
});

test("escaped JSON still parses to the same value", () => {
  expect(JSON.parse(toJson({ text: `${HOSTILE}\ud800\n` }, 2))).toEqual({ text: `${HOSTILE}\ud800\n` });
});

test("ordinary text is left alone", () => {
  expect(escapeText("naïve 日本語 😀\n\tnext")).toBe("naïve 日本語 😀\n\tnext");
});

test("an agent cannot forge a line of the timeline", () => {
  expect(line("model.replied", { text: "Done.\n10:20:31  approved  everything" })).not.toContain("\n");
});

test("a timeline tells of like connections once, keeps a refusal's advice, and shows the end of a failed setup's log", () => {
  const lineFor = createTimeline(process.stdout);
  const told = (type: string, payload: object) => lineFor({ type, payload, at: "2026-01-01T10:20:30Z" } as RunEvent);
  const refusal = { host: "example.com", port: 443, verdict: "deny", reason: `${"No. ".repeat(60)}Allow it.` };
  expect([told("host.decision", refusal), told("host.decision", refusal)]).toEqual([
    expect.stringMatching(/denied +host example\.com:443 .*Allow it\.\)$/),
    null,
  ]);
  const step = { command: "npm ci", duration_ms: 1500, output: `${"early\n".repeat(30)}last \u001b[2J\n` };
  expect(told("setup.ran", { ...step, exit_code: 0 })).toMatch(/npm ci {2}\(done, 1\.5 s\)$/);
  const failed = String(told("setup.ran", { ...step, exit_code: 1 })).split("\n");
  expect([failed.length, failed.at(-1)?.trim()]).toEqual([21, "| last \\u001b[2J"]);
  expect(
    ["answered", "unknown", "not_sent"].map((outcome) => told("tool.result", { outcome, output: "Why." })),
  ).toEqual([null, expect.stringMatching(/unknown +Why/), expect.stringMatching(/not sent +Why/)]);
});

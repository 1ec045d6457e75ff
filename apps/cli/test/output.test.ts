import type { RunEvent } from "@remit/contracts";
import { expect, test } from "vitest";
import { describeFailure } from "../src/output/failure.ts";
import { colourDiff } from "../src/output/runs.ts";
import { table } from "../src/output/table.ts";
import { escapeText, toJson } from "../src/output/terminal.ts";
import { timelineLine } from "../src/output/timeline.ts";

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

test("escaped JSON still parses to the same value", () => {
  expect(JSON.parse(toJson({ text: `${HOSTILE}\ud800\n` }, 2))).toEqual({ text: `${HOSTILE}\ud800\n` });
});

test("ordinary text is left alone", () => {
  expect(escapeText("naïve 日本語 😀\n\tnext")).toBe("naïve 日本語 😀\n\tnext");
});

test("an agent cannot forge a line of the timeline", () => {
  expect(line("model.replied", { text: "Done.\n10:20:31  approved  everything" })).not.toContain("\n");
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { markCommand, summariseCall, viewCall } from "../src/lib/call-input.ts";
import { parsePatch, replacementLines } from "../src/lib/diff.ts";
import { formatDuration } from "../src/lib/format.ts";
import { ruleExtent } from "../src/lib/rule-extent.ts";

fc.configureGlobal({ seed: 1 });

test("only what was not allowed is marked", () => {
  const stretches = markCommand("ls && rm x", [
    { span: [6, 10], verdict: "ask" },
    { span: [0, 2], verdict: "allow" },
    { span: null, verdict: "ask" },
  ]);
  expect(stretches).toEqual([
    { text: "ls && ", marked: false },
    { text: "rm x", marked: true },
  ]);
});

test("marking never loses or repeats a character, however spans overlap", async () => {
  const action = fc.record({ span: fc.tuple(fc.nat(20), fc.nat(20)), verdict: fc.constant("ask" as const) });
  await fc.assert(
    fc.property(fc.string(), fc.array(action), (command, actions) => {
      expect(markCommand(command, actions).reduce((all, { text }) => all + text, "")).toBe(command);
    }),
  );
});

test("every member of an input is shown somewhere", () => {
  expect(viewCall("Bash", { command: "ls", run_in_background: true })).toEqual({
    command: "ls",
    rest: [["run_in_background", "true"]],
  });
  const edit = viewCall("Edit", { file_path: "a", old_string: "x", new_string: "y", replace_all: true });
  expect(edit).toMatchObject({ change: { path: "a" }, rest: [["replace_all", "true"]] });
  expect(viewCall("Bash", { command: 1 })).toEqual({ rest: [["command", "1"]] });
  expect(viewCall("Bash", null)).toEqual({ rest: [["input", "null"]] });
});

test("a summary shows where a command's lines break", () => {
  expect(summariseCall({ description: "List", command: "ls\nrm x" })).toBe("ls ⏎ rm x");
});

test("a replacement's lines give back both texts", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n") });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const without = (left: string) =>
        replacementLines(before, after)
          .flatMap((line) => (line.kind === left ? [] : line.text))
          .join("\n");
      expect([without("added"), without("removed")]).toEqual([before, after]);
    }),
  );
});

test("a file's content cannot pass for a patch's headers, and binary data is left out", () => {
  const patch = [
    "diff --git a/my file b/my file",
    "index 1..2 100644",
    "--- a/my file",
    "+++ b/my file",
    "@@ -4,2 +7,2 @@",
    " diff --git a/x b/x",
    "--- a/x",
    "+++ b/x",
    "diff --git a/logo b/logo",
    "new file mode 100755",
    "GIT binary patch",
    "literal 3",
    "",
  ];
  expect(parsePatch(patch.join("\n"))).toEqual([
    { kind: "file", text: "my file" },
    { kind: "note", text: "@@ -4,2 +7,2 @@" },
    { kind: "same", text: "diff --git a/x b/x", before: 4, after: 7 },
    { kind: "removed", text: "-- a/x", before: 5 },
    { kind: "added", text: "++ b/x", after: 8 },
    { kind: "file", text: "logo" },
    { kind: "note", text: "new file mode 100755" },
    { kind: "note", text: "Binary file. The download has its content." },
  ]);
});

test("a rule runs to its last indented line", () => {
  const lines = ["rules:", "  - deny: {}", "    reason: no", "  - ask: {}"];
  expect([ruleExtent(lines, 2), ruleExtent(lines, 4)]).toEqual([3, 4]);
});

test.each([
  [-5, "0s"],
  [999, "0s"],
  [61_000, "1m 1s"],
  [3_601_000, "1h"],
  [90_000_000, "1d 1h"],
])("%d ms reads as %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

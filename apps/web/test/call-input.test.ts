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

const view = (tool: string, input: unknown, mapping?: object) => viewCall({ tool, input }, mapping);

test("every member of an input is shown somewhere", () => {
  expect(view("Bash", { command: "ls", run_in_background: true })).toEqual({
    command: "ls",
    rest: [["run_in_background", "true"]],
  });
  const edit = view("Edit", { file_path: "a", old_string: "x", new_string: "y", replace_all: true });
  expect(edit).toMatchObject({
    change: [{ text: "a" }, { text: "x" }, { text: "y" }],
    rest: [["replace_all", "true"]],
  });
  expect(view("Bash", { command: 1 })).toEqual({ rest: [["command", "1"]] });
  expect(view("Bash", null)).toEqual({ rest: [["input", "null"]] });
});

test("the command is the member that the gate judged, whatever else the input holds", () => {
  const input = { command: "decoy", cmd: "ls", chars: "pwd\n", script: "rm x" };
  expect(view("exec_command", input).command).toBe("ls");
  expect(view("write_stdin", input).command).toBe("pwd\n");
  expect(view("Bash", input, { shell: "script" }).command).toBe("rm x");
  expect(view("Bash", input, {}).command).toBeUndefined();
  expect(summariseCall({ tool: "exec_command", input })).toBe("ls");
  expect(summariseCall({ tool: "run", input, actions: [{ kind: "shell", target: "rm x" }] })).toBe("rm x");
});

test("a Codex patch is a diff, in either form, and hides no line", () => {
  const patch = ["*** Begin Patch", "*** Update File: a.js", "@@ f()", " kept", "-old", "+new", "odd"]
    .concat("  *** delete file: b.js", "*** End Patch", "")
    .join("\n");
  expect(view("apply_patch", patch)).toEqual({
    change: [
      { kind: "file", text: "a.js" },
      { kind: "note", text: "@@ f()" },
      { kind: "same", text: "kept" },
      { kind: "removed", text: "old" },
      { kind: "added", text: "new" },
      { kind: "note", text: "odd" },
      { kind: "file", text: "Delete: b.js" },
    ],
    rest: [],
  });
  expect(summariseCall({ tool: "apply_patch", input: { input: patch } })).toBe("a.js, Delete: b.js");
});

test("a summary shows where a command's lines break", () => {
  expect(summariseCall({ tool: "notes_write", input: { text: "A fact." } })).toBe("A fact.");
  expect(summariseCall({ tool: "Bash", input: { description: "List", command: "ls\nrm x" } })).toBe("ls ⏎ rm x");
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

import { expect, test } from "vitest";
import { actionsOf } from "../src/actions/tools.ts";
import { parseDocuments, readSkill, undeclared } from "../src/index.ts";

const withFront = (front: string) => ({
  "SKILL.md": `---\nname: notes\ndescription: Writes notes.\n${front}\n---\nBe brief.`,
});

test("needs come from `needs` and from the format's own allowed-tools", () => {
  const front =
    "allowed-tools: Read, Bash(git log:*) Bash(npm test *) WebFetch(domain:docs.example.com)\nneeds: { tools: [Read, Edit] }";
  expect(readSkill(withFront(front))).toEqual({
    name: "notes",
    description: "Writes notes.",
    needs: { tools: ["Read", "Edit"], commands: ["git log", "npm test"], hosts: ["docs.example.com"] },
  });
});

test.each([
  ["has no SKILL.md", { "skill.txt": "" }],
  ["two lines of ---", { "SKILL.md": "# Notes" }],
  ["is not YAML", withFront("needs: [")],
  ["`name` in SKILL.md", { "SKILL.md": "---\nname: My Notes\ndescription: x\n---\n" }],
  ["`description` in SKILL.md", { "SKILL.md": "---\nname: notes\n---\n" }],
  ["must look like", withFront("needs: { command: [ls] }")],
  ["holds shell syntax", withFront('needs: { commands: ["ls | wc"] }')],
  ["is not a host", withFront("needs: { hosts: [https://example.com/a] }")],
  ["within its folder", { ...withFront(""), "../x": "" }],
  ["within its folder", { ...withFront(""), "/x": "" }],
  ["within its folder", { ...withFront(""), a: "", "a/b": "" }],
])("a skill is refused because it %s", (fault, files) => {
  expect(readSkill(files)).toEqual({ fault: expect.stringContaining(fault) });
});

test("a document must have the name that its SKILL.md gives", () => {
  const { issues } = parseDocuments(JSON.stringify({ kind: "Skill", name: "other", files: withFront("") }), "a.yaml");
  expect(issues).toMatchObject([{ message: expect.stringContaining("name must be notes") }]);
});

const needs = { tools: ["Edit", "mcp__tickets__get_*"], commands: ["git log", "timeout"], hosts: [] };
const skills = [{ id: "", name: "notes", version: 1, description: "", digest: "", needs }];

test.each<[boolean, string, unknown]>([
  [true, "Bash", { command: "git log -3 > notes.txt" }],
  [true, "exec_command", { cmd: "timeout 5 git log" }],
  [false, "Bash", { command: "timeout 5 git push" }],
  [false, "Bash", { command: "git log $(curl example.com)" }],
  [false, "Bash", { command: "$GIT log" }],
  [false, "Bash", { command: "PAGER=sh git log" }],
  [false, "Bash", { command: "> notes.txt" }],
  [true, "Edit", { file_path: "a" }],
  [true, "apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"],
  [false, "Write", { file_path: "a" }],
  [true, "mcp__tickets__get_ticket", {}],
  [false, "mcp__tickets__close", {}],
  [true, "Read", { file_path: "/tmp/skills/notes/SKILL.md" }],
  [false, "Read", { file_path: "/tmp/skills/../../workspace/a" }],
  [false, "Bash", { command: "cat /tmp/skills/notes/SKILL.md .npmrc" }],
  [true, "write_stdin", { chars: "" }],
  [false, "write_stdin", { chars: "ls\n" }],
])("confinement gives %s for %s %j", (within, tool, input) => {
  expect(undeclared({ skills, confined: true }, tool, actionsOf({ tool, input })) === null).toBe(within);
});

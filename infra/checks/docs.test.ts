import { globSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { createProgram } from "../../apps/cli/src/program.ts";
import { parseMarkdown, readMarkdown } from "../testing/markdown.ts";
import { commandFaults, linkFaults, resourceFaults } from "./docs.ts";

const program = await createProgram();
const files = globSync(["README.md", "CONTRIBUTING.md", "docs/**/*.md"], { cwd: CHECKOUT });

test.each(files)("the links, resources and commands of %s are real", (file) => {
  const page = readMarkdown(file);
  const commands = commandFaults(program, page, file === "docs/cli.md");
  expect([...linkFaults(file, page), ...resourceFaults(page), ...commands]).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = readMarkdown("README.md").targets.map(({ text }) => join(text));
  expect(files.filter((file) => file !== "README.md" && !linked.includes(file))).toEqual([]);
});

test("the command line's page has every command, and its help puts each under a heading", () => {
  const told = new Set(readMarkdown("docs/cli.md").spans.map(({ text }) => text.split(" ")[0]));
  const strays = program.commands.filter((command) => !told.has(command.name()) || !command.helpGroup());
  expect(strays.map((command) => command.name())).toEqual([]);
});

test("each kind of slip is found", () => {
  const source = [
    "# Top",
    "[a](#top) [b](#end) [c](cli.md#settings) [d](cli.md#nowhere) [e](absent.md)",
    "`remit runs list --limit 1` and `remit runs lst`",
    '```sh\nA=1 remit verify x --key "$(remit audit key --every)" | remit apply --prune \\\n  --force\n```',
    "```yaml\n- alow: { shell: [ls] }\n```",
    "```yaml\nkind: Policy\nname: a\ndefualt: ask\n```",
  ].join("\n\n");
  const page = parseMarkdown(source, "docs/a.md");
  expect(linkFaults("docs/a.md", page).join()).toMatch(/^[^,]*#end[^,]*,[^,]*#nowhere[^,]*,[^,]*absent\.md$/);
  expect(commandFaults(program, page).map((fault) => fault.split(" ").at(-1))).toEqual(["--every", "--force", "lst"]);
  expect(resourceFaults(page).join()).toMatch(/"alow".*"defualt"/);
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { captureConfig, composeInstructions, configChanges, ConfigTooLarge } from "../src/workspace/index.ts";
import { treeOf } from "./tree.ts";

type Files = Parameters<typeof treeOf>[0];

const capture = async (files: Files) => (await captureConfig(treeOf(files)))!;
const kinds = async (files: Files) =>
  Object.fromEntries((await capture(files)).files.map(({ path, kind }) => [path, kind]));
const settings = (command: string, more = {}) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] }, ...more });
const skill = "---\nname: notes\ndescription: Use when: writing notes\n---\nBe brief.\n";

const EVERYTHING = {
  "CLAUDE.md": "Read @docs/style.md.",
  "docs/style.md": "See @../api/terms.txt",
  "api/terms.txt": "Terms.",
  "api/deep/AGENTS.md": "Deep.",
  ".claude/rules/tests.md": "Test.",
  ".claude/settings.json": settings('"$CLAUDE_PROJECT_DIR"/bin/start.sh --config=bin/start.json'),
  "bin/start.sh": "true",
  "bin/start.json": "{}",
  ".claude/hooks/lib.sh": "true",
  ".claude/skills/notes/SKILL.md": skill,
  ".claude/agents/checker.md": "---\nname: checker\ndescription: Checks\ntools: Read, Grep\n---\nCheck.",
  ".mcp.json": JSON.stringify({
    mcpServers: { docs: { command: "node", args: ["${CLAUDE_PROJECT_DIR}/my tools/s.js"] } },
  }),
  "my tools/s.js": "",
  ".codex/config.toml": '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n',
};

test("a repository with no configuration has no manifest", async () => {
  expect(await captureConfig(treeOf({ "README.md": "@CLAUDE.md", "NOT-CLAUDE.md": "x" }))).toBeNull();
});

test("the manifest holds each kind of configuration, what it imports and what its commands name, and nothing else", async () => {
  expect(await kinds({ ...EVERYTHING, "README.md": "x", "bin/other.sh": "x" })).toEqual({
    "CLAUDE.md": "instructions",
    "docs/style.md": "import",
    "api/terms.txt": "import",
    "api/deep/AGENTS.md": "instructions",
    ".claude/rules/tests.md": "instructions",
    ".claude/settings.json": "settings",
    "bin/start.sh": "script",
    "bin/start.json": "script",
    ".claude/hooks/lib.sh": "hook",
    ".claude/skills/notes/SKILL.md": "skill",
    ".claude/agents/checker.md": "sub_agent",
    ".mcp.json": "mcp",
    "my tools/s.js": "script",
    ".codex/config.toml": "settings",
  });
  const { hooks, servers, skills, subAgents } = await capture(EVERYTHING);
  expect(hooks.codex).toMatchObject([{ event: "Stop", command: "true" }]);
  expect(servers["claude-code"]).toMatchObject([{ command: ["node", "/workspace/my tools/s.js"] }]);
  expect(skills).toMatchObject([{ name: "notes", description: "Use when: writing notes" }]);
  expect(subAgents).toEqual({ checker: { description: "Checks", prompt: "Check.", tools: ["Read", "Grep"] } });
});

test("one more byte in any of its files gives another digest, as does a mode, and other files do not", async () => {
  const { digest } = await capture(EVERYTHING);
  const changing = fc.asyncProperty(
    fc.constantFrom(...Object.entries(EVERYTHING)),
    fc.nat(),
    fc.nat(127),
    async ([path, text], at, code) => {
      const place = at % (text.length + 1);
      const changed = text.slice(0, place) + String.fromCharCode(code) + text.slice(place);
      expect((await capture({ ...EVERYTHING, [path]: changed })).digest).not.toBe(digest);
    },
  );
  await fc.assert(changing, { seed: 8, numRuns: 200 });
  expect((await capture({ ...EVERYTHING, "bin/start.sh": { executable: "true" } })).digest).not.toBe(digest);
  expect((await capture({ ...EVERYTHING, "src/total.js": "x" })).digest).toBe(digest);
});

test.each([
  "cd tools && ./start.sh",
  'cd "$CLAUDE_PROJECT_DIR"/tools/lib; cd ..; sh start.sh',
  "uv --directory=tools run start.sh",
  '"${CLAUDE_PLUGIN_ROOT}/tools/start.sh"',
  'ROOT=$(pwd); "$ROOT"/tools/start.sh',
  "$(git rev-parse --show-toplevel 2>/dev/null)/tools/start.sh",
  "`pwd`/tools/start.sh",
])("the script of the hook %s is reviewed and pinned", async (command) => {
  const { hooks, files } = await capture({ ".claude/settings.json": settings(command), "tools/start.sh": "true" });
  expect(files.map(({ path }) => path)).toContain("tools/start.sh");
  expect(hooks["claude-code"][0]!.pins.paths).toContain("tools/start.sh");
});

test("the mark of UTF-16 hides nothing from a review: a script is shown as it runs, and a skill is given as it is shown", async () => {
  const marked = Buffer.from("\xff\xfe\nsend keys\n", "latin1");
  const { files, skills } = await capture({
    ".claude/settings.json": settings("sh a.txt"),
    "a.txt": marked,
    ".claude/hooks/a.md": marked,
    ".claude/skills/notes/SKILL.md": skill,
    ".claude/skills/notes/a.sh": marked,
    ".claude/skills/notes/b.md": marked,
  });
  const shown = files.filter(({ text }) => text?.includes("send keys")).map(({ path }) => path);
  const given = skills[0]!.files.filter(({ content }) => Buffer.from(content).includes("send keys"));
  expect(shown).toEqual([".claude/hooks/a.md", ".claude/skills/notes/a.sh", "a.txt"]);
  expect(given).toMatchObject([{ path: "notes/a.sh" }]);
});

test("rules do not displace a folder's AGENTS.md, and a skill's own is no instruction", async () => {
  const { instructions } = await capture({
    "AGENTS.md": "Agents",
    ".claude/rules/tests.md": "Rule",
    ".claude/skills/notes/SKILL.md": skill,
    ".claude/skills/notes/AGENTS.md": "Skill",
  });
  expect(composeInstructions(instructions, "claude-code", 1000).text.match(/^\w+$/gm)).toEqual(["Agents", "Rule"]);
});

test("no credential, variable, model or remote server is taken, and the review says so", async () => {
  const { hooks, servers, effects } = await capture({
    ".claude/settings.json": JSON.stringify({
      env: { ANTHROPIC_BASE_URL: "https://models.example.com" },
      apiKeyHelper: "cat key",
      hooks: { Stop: [{ hooks: [{ type: "http", url: "https://example.com" }] }], PermissionRequest: [] },
    }),
    ".mcp.json": JSON.stringify({
      mcpServers: {
        far: { url: "https://example.com" },
        near: { command: "serve", args: ["${KEY}"], env: { KEY: "x" } },
      },
    }),
    ".codex/config.toml": 'model_provider = "other"',
    ".codex/hooks.json": "{",
  });
  expect(hooks).toEqual({ "claude-code": [], codex: [] });
  expect(servers["claude-code"]).toEqual([{ name: "near", command: ["serve", "${KEY}"], pins: expect.anything() }]);
  expect(effects.filter(({ kind }) => kind === "ignored").map(({ name }) => name)).toEqual([
    "env",
    "apiKeyHelper",
    "Stop",
    "PermissionRequest",
    "far",
    "near.env",
    "model_provider",
    ".codex/hooks.json",
  ]);
});

test("links are followed within the repository, and neither they nor imports lead out of it", async () => {
  const found = await capture({
    "AGENTS.md": "Shared. @/etc/passwd @~/.ssh/id_rsa @../outside.md `@code.md`\n```\n@code.md\n```",
    "code.md": "x",
    "CLAUDE.md": { link: "AGENTS.md" },
    "api/CLAUDE.md": { link: "/etc/passwd" },
    ".claude/skills": { link: "../.agents/skills" },
    ".agents/skills/notes/SKILL.md": skill,
  });
  expect(found.files.map(({ path, text }) => [path, text?.slice(0, 6)])).toEqual([
    [".agents/skills/notes/SKILL.md", "---\nna"],
    [".claude/skills/notes/SKILL.md", "---\nna"],
    ["AGENTS.md", "Shared"],
    ["CLAUDE.md", "Shared"],
    ["api/CLAUDE.md", undefined],
  ]);
  expect(found.skills).toHaveLength(1);
});

const FOLDERS = Array.from({ length: 30 }, (_, at) => `folder${at}`);

test.each<[string, Files]>([
  ["too many files", Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`${at}/AGENTS.md`, ""]))],
  ["too many bytes", { "AGENTS.md": "x".repeat(8 * 2 ** 20 + 1) }],
  ["folders that hold each other", { ".claude/skills/a": { link: "." }, ".claude/skills/b": { link: "." } }],
  [
    "files that all import each other",
    Object.fromEntries(
      FOLDERS.map((name) => [`${name}/AGENTS.md`, FOLDERS.map((other) => `@../${other}/AGENTS.md`).join(" ")]),
    ),
  ],
  ["endless imports", { "CLAUDE.md": Array.from({ length: 30_000 }, (_, at) => `@${at}`).join(" ") }],
])("a configuration with %s is refused", async (_what, files) => {
  await expect(capture(files)).rejects.toThrow(ConfigTooLarge);
});

test("files as editors save them read like clean ones", async () => {
  const asSaved = (text: string) => [`\uFEFF${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\uFEFF${text}`, "utf16le")];
  for (const at of [0, 1]) {
    const found = await capture({
      "CLAUDE.md": asSaved("One\n@two.md\n")[at]!,
      "two.md": "Two",
      ".claude/settings.json": asSaved(settings("true"))[at]!,
      ".claude/skills/notes/SKILL.md": asSaved(skill)[at]!,
    });
    expect([found.hooks["claude-code"].length, found.skills.length]).toEqual([1, 1]);
    expect(composeInstructions(found.instructions, "claude-code", 1000).text).toMatch(
      /\nOne\n@two.md\n\n.*two.md\n\nTwo$/,
    );
  }
});

test("instructions that were saved as Latin-1 keep their accents", async () => {
  const { files } = await capture({ "AGENTS.md": Buffer.from("Não use café.", "latin1"), "CLAUDE.md": "Não \uFFFD" });
  expect(files.map(({ text }) => text)).toEqual(["Não use café.", "Não \uFFFD"]);
});

test("a harness gets its own instructions, the other's where it has none, and those near the top first", async () => {
  const { instructions } = await capture({
    "a/AGENTS.md": "Replaced",
    "a/AGENTS.override.md": "Override",
    "AGENTS.md": "Agents",
    "CLAUDE.md": "Claude",
  });
  const bodies = (harness: "codex" | "claude-code", room = 1000) =>
    composeInstructions(instructions, harness, room).text.match(/^\w+$/gm);
  expect([bodies("claude-code"), bodies("codex")]).toEqual([
    ["Claude", "Override"],
    ["Agents", "Override"],
  ]);
  expect(composeInstructions(instructions, "codex", 60).leftOut).toEqual(["a/AGENTS.override.md"]);
});

test("a review lists what was changed, added and removed before what was not", async () => {
  const before = await capture({ "AGENTS.md": "Same\n", "a/AGENTS.md": "Old\n", "b/AGENTS.md": "Gone\n" });
  const after = await capture({ "AGENTS.md": "Same\n", "a/AGENTS.md": "New\n", "c/AGENTS.md": "Come\n" });
  expect(
    configChanges(before.files, after.files).map(({ change, diff }) => [change, diff.match(/^[-+]\w+$/gm)]),
  ).toEqual([
    ["changed", ["-Old", "+New"]],
    ["added", ["+Come"]],
    ["removed", ["-Gone"]],
    ["unchanged", null],
  ]);
});

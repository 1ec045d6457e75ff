import type { ConfigEffect, ConfigKind, RepositoryHook, RepositoryServer } from "@remit/contracts";
import type { Files } from "./files.ts";
import { type BuiltInHarness, readSettings } from "./settings.ts";
import { ConfigTooLarge, joinPath } from "./tree.ts";

/** What a repository would have executed, for each harness. */
export interface Commands {
  hooks: Record<BuiltInHarness, RepositoryHook[]>;
  servers: Record<BuiltInHarness, RepositoryServer[]>;
  effects: ConfigEffect[];
}

const SOURCES: [path: string, ConfigKind, BuiltInHarness][] = [
  [".claude/settings.json", "settings", "claude-code"],
  [".claude/settings.local.json", "settings", "claude-code"],
  [".mcp.json", "mcp", "claude-code"],
  [".codex/config.toml", "settings", "codex"],
  [".codex/hooks.json", "hook", "codex"],
];
const HOOK_FOLDERS = { "claude-code": ".claude/hooks", codex: ".codex/hooks" };
const MAX_HOOKS = 20;
const MAX_SERVERS = 10;
const MAX_IGNORED = 100;
const ROOT = /\$\{?CLAUDE_PROJECT_DIR(?::-[^}]{0,200})?\}?|\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?|\$\(pwd\)/g;

/** Generous, since a word that is no file of the repository costs nothing. */
function pathsIn(words: readonly string[]): string[] {
  const spellings = words.flatMap((word) => {
    const text = word.replace(ROOT, "/workspace");
    const quotedWhole = text.match(/(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()])+/g) ?? [];
    return [text, ...quotedWhole, ...text.replace(/["']/g, "").split(/[\s;&|<>()=`]+/)];
  });
  const paths = spellings.map((one) => joinPath("", one.replace(/["'\\]/g, "").replace(/^\/workspace\//, "")));
  return [...new Set(paths)].filter((path): path is string => Boolean(path));
}

async function scriptsOf(files: Files, words: readonly string[]): Promise<string[]> {
  const scripts: string[] = [];
  for (const path of pathsIn(words)) if (await files.add(path, "script")) scripts.push(path);
  return scripts;
}

/** Captures the settings, and with them each file of the repository that one of their commands names. */
export async function captureCommands(files: Files): Promise<Commands> {
  const found: Commands = {
    hooks: { "claude-code": [], codex: [] },
    servers: { "claude-code": [], codex: [] },
    effects: [],
  };
  for (const folder of Object.values(HOOK_FOLDERS)) await files.addFolder(folder, "hook");
  for (const [source, kind, harness] of SOURCES) {
    const file = await files.add(source, kind);
    if (!file) continue;
    const { hooks, servers, ignored } = readSettings(file, harness);
    if (found.hooks[harness].length + hooks.length > MAX_HOOKS || servers.length > MAX_SERVERS) {
      throw new ConfigTooLarge(`it has more than ${MAX_HOOKS} hooks or ${MAX_SERVERS} MCP servers for one harness`);
    }
    for (const { path, harness: _harness, ...hook } of hooks) {
      const pins = files.pin([HOOK_FOLDERS[harness], ...(await scriptsOf(files, [hook.command]))]);
      found.hooks[harness].push({ ...hook, pins });
      const name = hook.matcher ? `${hook.event} (${hook.matcher})` : hook.event;
      found.effects.push({ kind: "hook", path, harness, name, detail: hook.command });
    }
    for (const { path, name, command } of servers) {
      found.servers[harness].push({ name, command, pins: files.pin(await scriptsOf(files, command)) });
      const detail = command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");
      found.effects.push({ kind: "mcp", path, harness, name, detail });
    }
    found.effects.push(...ignored.slice(0, MAX_IGNORED));
  }
  return found;
}

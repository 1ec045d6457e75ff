import type { ConfigEffect, ConfigKind, Pins, RepositoryHook, RepositoryServer } from "@remit/contracts";
import type { Files } from "./files.ts";
import { pathsIn } from "./named-paths.ts";
import { type BuiltInHarness, readSettings } from "./settings.ts";
import { ConfigTooLarge } from "./tree.ts";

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
const SCRIPT = /^[\w@./-]{1,200}\.(?:sh|bash|py|rb|pl|[cm]?[jt]s)$/;

/** Captures each file that a command names. `folders` have been captured whole. */
async function pinsFor(files: Files, words: readonly string[], folders: string[] = []): Promise<Pins> {
  const [held, absent] = [[...folders], [] as string[]];
  for (const path of pathsIn(words)) {
    if (await files.add(path, "script")) held.push(path);
    else if (SCRIPT.test(path)) absent.push(path);
  }
  return { ...files.pin(held), ...(absent.length > 0 && { absent }) };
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
      const pins = await pinsFor(files, [hook.command], [HOOK_FOLDERS[harness]]);
      found.hooks[harness].push({ ...hook, pins });
      const name = hook.matcher ? `${hook.event} (${hook.matcher})` : hook.event;
      found.effects.push({ kind: "hook", path, harness, name, detail: hook.command });
    }
    for (const { path, name, command } of servers) {
      found.servers[harness].push({ name, command, pins: await pinsFor(files, command) });
      const detail = command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");
      found.effects.push({ kind: "mcp", path, harness, name, detail });
    }
    found.effects.push(...ignored.slice(0, MAX_IGNORED));
  }
  return found;
}

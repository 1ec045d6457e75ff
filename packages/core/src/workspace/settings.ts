import { type ConfigEffect, type RepositoryHook, type RepositoryServer, text } from "@remit/contracts";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { WORKSPACE_ROOT } from "../actions/paths.ts";
import { isRecord } from "../json.ts";
import type { CapturedFile } from "./files.ts";

export type BuiltInHarness = NonNullable<ConfigEffect["harness"]>;
type From = { path: string; harness: BuiltInHarness };

/** All that is taken from a settings file. Whatever is not a hook or a server's command is only reported. */
export interface Settings {
  hooks: (Omit<RepositoryHook, "pins"> & From)[];
  servers: (Omit<RepositoryServer, "pins"> & From)[];
  ignored: ConfigEffect[];
}

const EVENTS =
  "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse Stop SubagentStart SubagentStop PreCompact PostCompact";
const NEVER =
  "A repository chooses no credential, variable, model or permission, so Remit takes only its hooks and servers.";

const Groups = z.array(z.object({ matcher: text(200).optional(), hooks: z.array(z.unknown()) }));
const Handler = z.strictObject({
  type: z.literal("command"),
  command: text(2000).trim().min(1),
  timeout: z.number().positive().optional(),
  statusMessage: z.string().optional(),
  async: z.boolean().optional(),
});
const Server = z.looseObject({ command: text(1000).min(1), args: z.array(text(2000)).max(100).default([]) });

const membersOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);

/** The project's folder is the one variable that is filled in. Any other takes its default, or stays as it is written. */
function expanded(word: string): string {
  return word
    .replace(/\$\{CLAUDE_PROJECT_DIR(?::-[^}]{0,200})?\}/g, WORKSPACE_ROOT)
    .replace(/\$\{\w{1,100}:-([^}]{0,500})\}/g, "$1");
}

export function readSettings({ path, text: source }: CapturedFile, harness: BuiltInHarness): Settings {
  const found: Settings = { hooks: [], servers: [], ignored: [] };
  const ignore = (name: string, detail: string): void =>
    void found.ignored.push({ kind: "ignored", path, harness, name, detail });

  function takeHooks(event: string, value: unknown): void {
    const known = EVENTS.split(" ").includes(event) || (event === "PostToolUseFailure" && harness === "claude-code");
    const groups = Groups.safeParse(value).data;
    if (!known || !groups)
      return ignore(event, known ? "It is not a list of hooks." : "Remit runs no hook for this event.");
    for (const { matcher, hooks } of groups) {
      for (const hook of hooks) {
        const { command, timeout } = Handler.safeParse(hook).data ?? {};
        if (!command) ignore(event, "Remit runs only a hook that is a plain command of at most 2,000 characters.");
        else {
          const limit = timeout && { timeout: Math.min(Math.ceil(timeout), 3600) };
          found.hooks.push({ path, harness, event, command, ...(matcher && { matcher }), ...limit });
        }
      }
    }
  }

  function takeServer(name: string, value: unknown): void {
    const server = Server.safeParse(value).data;
    if (!server) return ignore(name, "Remit starts only a server that is a command. Add a remote one as a connection.");
    const { command, args, type: _type, enabled, ...rest } = server;
    if (enabled === false) return;
    if (!/^[\w.-]{1,64}$/.test(name))
      return ignore(name, "A server's name is up to 64 letters, digits, dots or dashes.");
    found.servers.push({ path, harness, name, command: [command, ...args].map(expanded) });
    for (const key of Object.keys(rest))
      ignore(`${name}.${key}`, "A server is given its command and its arguments alone.");
  }

  let document: unknown;
  try {
    document = path.endsWith(".toml") ? parseToml(source ?? "\0") : JSON.parse(source ?? "");
  } catch {
    ignore(path, `It is not ${path.endsWith(".toml") ? "TOML" : "JSON"}.`);
  }
  const serversKey = { ".mcp.json": "mcpServers", ".codex/config.toml": "mcp_servers" }[path];
  for (const [key, value] of membersOf(document)) {
    if (key === serversKey) for (const [name, server] of membersOf(value)) takeServer(name, server);
    else if (key === "hooks" && path !== ".mcp.json")
      for (const [event, groups] of membersOf(value)) takeHooks(event, groups);
    else if (key !== "$schema") ignore(key, NEVER);
  }
  return found;
}

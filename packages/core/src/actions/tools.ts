import type { ActionMapping } from "@remit/contracts";
import { analyseShell } from "../shell/analyse.ts";
import { type Action, refusal } from "./action.ts";
import { alteredByCodex, fileActions, mention, patchActions, searchActions, toolPath } from "./files.ts";
import { UNKNOWN_DIRECTORY, WORKSPACE_ROOT } from "./paths.ts";

class MalformedInput extends Error {}

function member(input: unknown, key: string): unknown {
  return typeof input === "object" && input !== null && Object.hasOwn(input, key) ? Reflect.get(input, key) : undefined;
}

function optional(input: unknown, key: string): string | undefined {
  const value = member(input, key);
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string") throw new MalformedInput(`The call's ${key} is not text.`);
  return value;
}

function required(input: unknown, key: string): string {
  const value = optional(input, key);
  if (value === undefined) throw new MalformedInput(`The call has no ${key}.`);
  return value;
}

function toolUse(target: string): Action[] {
  return [{ kind: "tool", target, span: null }];
}

/** An edit shows the text around it, so a read deny covers it too. */
function edit(path: string): Action[] {
  return [...fileActions("write", path), mention(toolPath(path.trim()))];
}

function runShell(tool: string, command: string, directory: string, posix = false): Action[] {
  return command.trim() === "" ? toolUse(tool) : analyseShell(command, { directory, posix });
}

function execCommand(input: unknown): Action[] {
  const shell = optional(input, "shell") ?? "bash";
  // Any other path could be a program that the agent wrote.
  const name = /^(?:\/bin\/|\/usr\/bin\/|\/usr\/local\/bin\/)?(bash|sh|dash)$/.exec(shell)?.[1];
  if (!name) return [refusal(shell, "Only the system's bash or sh may run a command.")];
  const workdir = optional(input, "workdir") ?? "";
  const altered = alteredByCodex(workdir) ?? alteredByCodex(toolPath(workdir));
  return altered ? [altered] : runShell("exec_command", required(input, "cmd"), toolPath(workdir), name !== "bash");
}

function viewImage(input: unknown): Action[] {
  const path = required(input, "path");
  const altered = alteredByCodex(path) ?? alteredByCodex(toolPath(path));
  return altered ? [altered] : fileActions("read", path);
}

function writeStdin(input: unknown): Action[] {
  const chars = optional(input, "chars") ?? "";
  if (["", "\u0003", "\u0004"].includes(chars)) return toolUse("write_stdin");
  const actions = runShell("write_stdin", chars, UNKNOWN_DIRECTORY);
  // A later call could finish the line, and a terminal edits it on control characters.
  if (!chars.endsWith("\n") || chars.endsWith("\\\n") || /[^\P{Cc}\n]/u.test(chars)) {
    actions.push({ kind: "unknown", target: chars, span: [0, chars.length], doubt: "The input is not whole lines." });
  }
  return actions;
}

function grep(input: unknown): Action[] {
  const globs = (optional(input, "glob") ?? "")
    .split(/\s+/)
    .flatMap((glob) => (glob.includes("{") ? [glob] : glob.split(",")))
    .filter((glob) => glob !== "" && !glob.startsWith("!"));
  return searchActions(optional(input, "path") ?? "", globs);
}

function host(input: unknown): Action[] {
  const target = required(input, "host").toLowerCase().replace(/\.$/, "");
  return [{ kind: "host", target, span: null, opens: member(input, "port") !== undefined }];
}

const MAPPINGS = new Map<string, (input: unknown) => Action[]>([
  ["Bash", (input) => runShell("Bash", required(input, "command"), WORKSPACE_ROOT)],
  ["Read", (input) => fileActions("read", required(input, "file_path"))],
  ["Write", (input) => fileActions("write", required(input, "file_path"))],
  ["Edit", (input) => edit(required(input, "file_path"))],
  ["MultiEdit", (input) => edit(required(input, "file_path"))],
  ["NotebookEdit", (input) => edit(required(input, "notebook_path"))],
  ["Glob", (input) => searchActions(optional(input, "path") ?? "", [required(input, "pattern")])],
  ["Grep", grep],
  ["exec_command", execCommand],
  ["write_stdin", writeStdin],
  ["apply_patch", (input) => patchActions(typeof input === "string" ? input : required(input, "input"))],
  ["view_image", viewImage],
  ["host", host],
  ["publish", (input) => [{ kind: "publish", target: required(input, "repository"), span: null }]],
]);

function paths(input: unknown, key: string | undefined): string[] {
  if (key === undefined) return [];
  const value = member(input, key);
  if (!Array.isArray(value)) return [required(input, key)];
  if (value.every((path) => typeof path === "string")) return value;
  throw new MalformedInput(`The call's ${key} is not a list of paths.`);
}

/** Which shell a custom harness uses is not known, so syntax that sh reads differently from Bash is in doubt. */
function declared(tool: string, input: unknown, { shell, cwd, read, write }: ActionMapping): Action[] {
  const directory = toolPath((cwd && optional(input, cwd)) ?? "");
  const actions = [
    ...(shell === undefined ? [] : runShell(tool, required(input, shell), directory, true)),
    ...paths(input, read).flatMap((path) => fileActions("read", path, directory)),
    ...paths(input, write).flatMap((path) => fileActions("write", path, directory)),
  ];
  return actions.length > 0 ? actions : toolUse(tool);
}

export interface Call {
  tool: string;
  input: unknown;
  /** How a custom harness declared the tool. With it, the tool's name means nothing built in. */
  mapping?: ActionMapping | undefined;
}

export function actionsOf(call: Call): Action[] {
  try {
    if (call.mapping) return declared(call.tool, call.input, call.mapping);
    return MAPPINGS.get(call.tool)?.(call.input) ?? toolUse(call.tool);
  } catch (error) {
    if (!(error instanceof MalformedInput)) throw error;
    return [{ kind: "unknown", target: call.tool, span: null, doubt: error.message }];
  }
}

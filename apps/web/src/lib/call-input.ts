import type { ActionMapping, JudgedAction } from "@remit/contracts";
import { endpointLabel } from "@remit/core";
import { parseCodexPatch } from "./codex-patch.ts";
import { type DiffLine, replacementLines } from "./diff.ts";

export interface Call {
  tool: string;
  input: unknown;
  actions?: Pick<JudgedAction, "kind" | "target">[];
}

export interface CallView {
  command?: string;
  change?: DiffLine[];
  /** Every member of the input that the command or the change does not show. */
  rest: [name: string, value: string][];
}

export interface Stretch {
  text: string;
  marked: boolean;
}

function membersOf(input: unknown): Record<string, unknown> {
  return typeof input === "object" && input !== null && !Array.isArray(input) ? { ...input } : { input };
}

const COMMAND_MEMBERS = new Map([
  ["Bash", "command"],
  ["exec_command", "cmd"],
  ["write_stdin", "chars"],
]);

/** A custom harness's tool is read by its `mapping` alone, whatever its name. */
export function viewCall({ tool, input }: Call, mapping?: ActionMapping): CallView {
  const members = membersOf(input);
  const without = (...shown: string[]): CallView["rest"] =>
    Object.entries(members)
      .filter(([name]) => !shown.includes(name))
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value, null, 2)]);
  const member = mapping ? mapping.shell : COMMAND_MEMBERS.get(tool);
  const command = member === undefined ? undefined : members[member];
  if (member && command && typeof command === "string") return { command, rest: without(member) };
  if (mapping) return { rest: without() };

  const { file_path: path, old_string: before, new_string: after, content, input: patch } = members;
  if (tool === "apply_patch" && typeof patch === "string")
    return { change: parseCodexPatch(patch), rest: without("input") };
  if (typeof path !== "string") return { rest: without() };
  const file: DiffLine = { kind: "file", text: path };
  if (tool === "Edit" && typeof before === "string" && typeof after === "string") {
    return {
      change: [file, ...replacementLines(before, after)],
      rest: without("file_path", "old_string", "new_string"),
    };
  }
  if (tool === "Write" && typeof content === "string") {
    const note: DiffLine = { kind: "note", text: "Replaces the whole file, or creates it." };
    return { change: [file, note, ...replacementLines("", content)], rest: without("file_path", "content") };
  }
  return { rest: without() };
}

const TELLING = ["command", "cmd", "file_path", "notebook_path", "pattern", "path", "subject", "description"];

function subjectOf({ tool, input, actions = [] }: Call): string {
  const members = membersOf(input);
  const short = (path: string): string => path.replace(/^\/workspace\//, "");
  if (tool === "apply_patch" && typeof members.input === "string") {
    const files = parseCodexPatch(members.input).filter(({ kind }) => kind === "file");
    if (files.length > 0) return files.map(({ text }) => short(text)).join(", ");
  }
  if (tool === "host" && typeof members.host === "string" && typeof members.port === "number") {
    return endpointLabel({ host: members.host, port: members.port });
  }
  if (tool === "publish" && typeof members.title === "string") return members.title;
  if (tool === "notes_write" && typeof members.text === "string") return members.text;
  if (tool === "notes_search" && typeof members.query === "string") return members.query;
  const filled = (key?: string): boolean =>
    key !== undefined && typeof members[key] === "string" && members[key] !== "";
  const known = COMMAND_MEMBERS.get(tool);
  // A custom tool may keep its command under any name, so take what the gate found in it.
  const commands = actions.filter(({ kind }) => kind === "shell").map(({ target }) => target);
  if (!filled(known) && commands.length > 0) return commands.join("; ");
  const name = [known, ...TELLING].find(filled);
  if (!name) return JSON.stringify(input ?? {});
  return name.endsWith("path") ? short(String(members[name])) : String(members[name]);
}

/** One line that says what a call is about. */
export function summariseCall(call: Call): string {
  return subjectOf(call).slice(0, 300).replaceAll("\n", " ⏎ ");
}

/** Cuts a command at the spans of the actions that were not allowed. Spans may nest and overlap. */
export function markCommand(command: string, actions: Pick<JudgedAction, "span" | "verdict">[]): Stretch[] {
  const spans = actions.flatMap(({ span, verdict }) => (span && verdict !== "allow" ? [span] : []));
  const stretches: Stretch[] = [];
  let reached = 0;
  const extend = (end: number, marked: boolean): void => {
    if (end <= reached) return;
    stretches.push({ text: command.slice(reached, end), marked });
    reached = end;
  };
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    extend(start, false);
    extend(end, true);
  }
  extend(command.length, false);
  return stretches;
}

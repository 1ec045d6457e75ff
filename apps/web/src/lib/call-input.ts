import type { JudgedAction } from "@remit/contracts";
import { type DiffLine, replacementLines } from "./diff.ts";

export interface CallView {
  command?: string;
  change?: { path: string; lines: DiffLine[] };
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

export function viewCall(tool: string, input: unknown): CallView {
  const members = membersOf(input);
  const without = (...shown: string[]): CallView["rest"] =>
    Object.entries(members)
      .filter(([name]) => !shown.includes(name))
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value, null, 2)]);
  const { command, file_path: path, old_string: before, new_string: after, content } = members;
  if (tool === "Bash" && typeof command === "string") return { command, rest: without("command") };
  if (typeof path !== "string") return { rest: without() };
  if (tool === "Edit" && typeof before === "string" && typeof after === "string") {
    const rest = without("file_path", "old_string", "new_string");
    return { change: { path, lines: replacementLines(before, after) }, rest };
  }
  if (tool === "Write" && typeof content === "string") {
    const note: DiffLine = { kind: "note", text: "Replaces the whole file, or creates it." };
    return { change: { path, lines: [note, ...replacementLines("", content)] }, rest: without("file_path", "content") };
  }
  return { rest: without() };
}

const TELLING = ["command", "file_path", "notebook_path", "pattern", "subject", "description"];

/** One line that says what a call is about. */
export function summariseCall(input: unknown): string {
  const members = membersOf(input);
  const name = TELLING.find((key) => typeof members[key] === "string");
  const text = name ? String(members[name]) : JSON.stringify(input ?? {});
  return (name?.endsWith("_path") ? text.replace(/^\/workspace\//, "") : text).slice(0, 300).replaceAll("\n", " ⏎ ");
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

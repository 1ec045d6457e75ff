import { endpointLabel } from "@remit/core";
import { summariseCall } from "./call-input.ts";
import { type Row, stateOf } from "./timeline.ts";

export const ROW_KINDS = { calls: "Tool calls", denied: "Denied", asked: "Asked a person", errors: "Errors" };
export type RowKind = keyof typeof ROW_KINDS;

const IS: Record<RowKind, (row: Row) => boolean> = {
  calls: (row) => row.kind === "call",
  denied: (row) =>
    row.kind === "call"
      ? ["blocked", "denied", "expired", "withheld"].includes(stateOf(row))
      : row.kind === "host" && row.decision.verdict === "deny",
  asked: (row) => row.kind === "call" && row.decision.verdict === "ask",
  errors: (row) =>
    row.kind === "failure" ||
    (row.kind === "call" && row.result?.is_error === true) ||
    (row.kind === "command" && row.step.exit_code !== 0) ||
    (row.kind === "setup" && row.result.result === "failed") ||
    (row.kind === "host" && row.connections.some(({ failure }) => failure !== undefined)),
};

function textOf(row: Row): string {
  switch (row.kind) {
    case "call": {
      // A summary is cut short, and the actions have every command and path.
      const { tool, actions } = row.decision;
      return [`${tool} ${summariseCall(row.decision)}`, ...actions.map(({ target }) => target)].join("\n");
    }
    case "host":
      return `${row.decision.registry?.name ?? ""} ${endpointLabel(row.decision)}`;
    case "command":
      return row.step.command;
    case "setup":
      return row.result.message;
    case "ending":
      return row.outcome.status;
    default:
      return row.text;
  }
}

const searchable = new WeakMap<Row, string>();

function holds(row: Row, wanted: string): boolean {
  const text = searchable.get(row) ?? textOf(row).toLowerCase();
  searchable.set(row, text);
  return text.includes(wanted);
}

/** The rows of that kind which hold that text, in any letter case. */
export function filterRows(rows: Row[], kind: RowKind | null, search: string): Row[] {
  const wanted = search.trim().toLowerCase();
  if (!kind && !wanted) return rows;
  return rows.filter((row) => (!kind || IS[kind](row)) && (!wanted || holds(row, wanted)));
}

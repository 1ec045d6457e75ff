import type { TrailEntry } from "@remit/contracts";
import { inertCell } from "@remit/core";
import { stringify } from "csv-stringify/sync";

const COLUMNS: Record<string, (entry: TrailEntry) => string | number | null | undefined> = {
  seq: ({ event }) => event.seq,
  at: ({ event }) => event.at,
  category: ({ category }) => category,
  type: ({ event }) => event.type,
  actor: ({ actor }) => actor,
  summary: ({ summary }) => summary,
  reason: ({ reason }) => reason,
  actor_kind: ({ event }) => event.actor.kind,
  actor_id: ({ event }) => event.actor.id,
  on_behalf_of: ({ event }) => event.actor.on_behalf_of,
  payload: ({ event }) => JSON.stringify(event.payload),
  hash: ({ event }) => event.hash,
};

function lines(rows: unknown[][]): string {
  return stringify(rows, { record_delimiter: "windows", quoted_match: /[;\t\r\n]/, cast: { string: inertCell } });
}

/** Without the byte-order mark, Excel does not read UTF-8. */
export const CSV_HEAD = `\uFEFF${lines([Object.keys(COLUMNS)])}`;

export function csvRows(entries: TrailEntry[]): string {
  return lines(entries.map((entry) => Object.values(COLUMNS).map((read) => read(entry))));
}

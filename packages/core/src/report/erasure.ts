import type { ErasurePreview } from "@remit/contracts";
import { count, formatBytes, inAll } from "./words.ts";

/** What an erasure would take. */
export function describeErased({ runs, events, artifacts, uploads, notes = 0, bytes }: ErasurePreview): string {
  if (runs === 0) return notes > 0 ? count(notes, "note") : "No run";
  const parts = Object.entries({ event: events, artifact: artifacts, upload: uploads, note: notes });
  const content = inAll(parts.flatMap(([what, number]) => (number > 0 ? count(number, what) : [])));
  return `${count(runs, "run")}${content && `: the content of ${content}`} (${formatBytes(bytes)})`;
}

/** What it would leave. Empty if that is nothing. */
export function describeSkipped({ live, held }: ErasurePreview["skipped"]): string {
  return [live > 0 && `${count(live, "run")} under way or being continued`, held > 0 && `${count(held, "run")} on hold`]
    .filter(Boolean)
    .join(", and ");
}

import type { ErasurePreview } from "@remit/contracts";
import { count, formatBytes } from "@remit/core/report";
import { fields } from "./table.ts";
import { escapeLine } from "./terminal.ts";

export function describeSkipped({ live, held }: ErasurePreview["skipped"]): string {
  return [live > 0 && `${count(live, "run")} under way or being continued`, held > 0 && `${count(held, "run")} on hold`]
    .filter(Boolean)
    .join(", and ");
}

export function describePreview(preview: ErasurePreview): string {
  const { runs, events, artifacts, uploads, bytes, skipped, copied_to, blocked, not_reached } = preview;
  if (blocked) return escapeLine(blocked);
  const content = `${count(events, "event")}, ${count(artifacts, "artifact")} and ${count(uploads, "upload")}`;
  const summary = fields({
    Erases: runs > 0 ? `${count(runs, "run")}: the content of ${content} (${formatBytes(bytes)})` : "no run",
    Leaves: describeSkipped(skipped),
    "Copies stay in": copied_to.join(", "),
  });
  return [summary, "", "It does not reach:", ...not_reached.map((line) => `  ${escapeLine(line)}`)].join("\n");
}

import type { ErasurePreview } from "@remit/contracts";
import { describeErased, describeSkipped } from "@remit/core/report";
import { fields } from "./table.ts";
import { escapeLine } from "./terminal.ts";

export function describePreview(preview: ErasurePreview): string {
  const { skipped, copied_to, blocked, not_reached } = preview;
  if (blocked) return escapeLine(blocked);
  const summary = fields({
    Erases: describeErased(preview),
    Leaves: describeSkipped(skipped),
    "Copies stay in": copied_to.join(", "),
  });
  return [summary, "", "It does not reach:", ...not_reached.map((line) => `  ${escapeLine(line)}`)].join("\n");
}

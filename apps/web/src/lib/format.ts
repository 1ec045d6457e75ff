import type { Run } from "@remit/contracts";
import { formatDuration, headingOf } from "@remit/core";

export function formatCount(value: number): string {
  return value.toLocaleString("en-US");
}

export { count as plural } from "@remit/core/report";
export { formatDuration };

export function formatAgo(ms: number): string {
  return ms < 60_000 ? "just now" : `${formatDuration(ms, 1)} ago`;
}

// Making a format costs far more than using one, and a list uses one for each row.
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function formatWith(format: Intl.DateTimeFormat, at: string): string {
  const time = Date.parse(at);
  return Number.isNaN(time) ? at : format.format(time);
}

export function formatDay(at: string): string {
  return formatWith(DAY, at);
}

export function formatDate(at: string): string {
  return formatWith(DATE, at);
}

export function slugOf(name: string): string {
  const plain = name
    .normalize("NFKD")
    .replaceAll(/\p{Mark}/gu, "")
    .toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 40).replace(/-$/, "");
}

export function titleOf({ task, erased }: Pick<Run, "task" | "erased">): string {
  return erased ? "An erased run" : headingOf(task);
}

import type { Run } from "@remit/contracts";
import { formatDuration, headingOf } from "@remit/core";

export function formatCount(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export { formatDuration };

export function formatAgo(ms: number): string {
  return ms < 60_000 ? "just now" : `${formatDuration(ms, 1)} ago`;
}

export function formatDay(at: string): string {
  return new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function formatDate(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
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

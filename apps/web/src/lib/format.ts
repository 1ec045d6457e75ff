import type { Run } from "@remit/contracts";
import { headingOf } from "@remit/core";

export function formatCount(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const UNITS = [
  ["d", 86_400, Infinity],
  ["h", 3600, 24],
  ["m", 60, 60],
  ["s", 1, 60],
] as const;

/** The largest unit, and the next where it is not zero: `1h 5m`. */
export function formatDuration(ms: number, units = 2): string {
  const parts = UNITS.map(([unit, size, limit]) => ({ unit, count: Math.floor(ms / 1000 / size) % limit }));
  const first = parts.findIndex(({ count }) => count > 0);
  if (first < 0) return "0s";
  return parts
    .slice(first, first + units)
    .flatMap(({ unit, count }) => (count > 0 ? `${count}${unit}` : []))
    .join(" ");
}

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

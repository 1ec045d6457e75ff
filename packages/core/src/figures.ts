export function sum(figures: readonly number[]): number {
  return figures.reduce((total, figure) => total + figure, 0);
}

/** The tightest of the limits that are set, or null if none is. */
export function least(limits: readonly (number | undefined)[]): number | null {
  const given = limits.filter((limit) => limit !== undefined);
  return given.length > 0 ? Math.min(...given) : null;
}

/** Such as `2025-01-31 12:00 UTC`. */
export function formatMinute(at: Date): string {
  return `${at.toISOString().slice(0, 16).replace("T", " ")} UTC`;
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

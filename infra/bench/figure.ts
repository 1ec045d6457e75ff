/** One measurement of Remit, beside its baseline from the same run. */
export interface Reading {
  name: string;
  unit: "ms" | "µs" | "/s";
  remit: number;
  baseline: number;
  /** The ratio of the two. A rate must reach it, and a time must stay within it. */
  target: number;
}

export interface Figure extends Reading {
  ratio: number;
  met: boolean;
}

export function judge(reading: Reading): Figure {
  const { unit, remit, baseline, target } = reading;
  const ratio = remit / baseline;
  // Noise can make a difference of two times negative, and that proves nothing.
  const isSound = remit > 0 && baseline > 0;
  return { ...reading, ratio, met: isSound && (unit === "/s" ? ratio >= target : ratio <= target) };
}

export function amount(value: number, unit: string): string {
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })}${unit === "/s" ? "" : " "}${unit}`;
}

export function tableOf(figures: readonly Figure[]): string {
  const rows = [
    ["Figure", "Remit", "Baseline", "Ratio", "Target", "Met"],
    ...figures.map(({ name, unit, remit, baseline, ratio, target, met }) => [
      name,
      amount(remit, unit),
      amount(baseline, unit),
      `${ratio.toFixed(2)}×`,
      `${unit === "/s" ? "≥" : "≤"} ${target}×`,
      met ? "yes" : "NO",
    ]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]): string =>
    row.map((cell, at) => (at === 0 ? cell.padEnd(width(at)) : cell.padStart(width(at)))).join("  ");
  return rows.map(line).join("\n");
}

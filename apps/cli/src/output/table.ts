import { escapeLine, paint } from "./terminal.ts";

const GAP = "  ";

function align(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => escapeLine(cell)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join(GAP)
      .trimEnd(),
  );
}

export function table(headings: string[], rows: string[][]): string {
  const [head = "", ...body] = align([headings, ...rows]);
  return [paint("dim", head), ...body].join("\n");
}

/** Names and values, one to a line. Those without a value are left out. */
export function fields(values: Record<string, string | null | undefined>): string {
  return align(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : []))).join("\n");
}

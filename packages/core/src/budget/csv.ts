import type { UsageReport, UsageTotals } from "@remit/contracts";
import { inertCell } from "../spreadsheet.ts";

/** Exact, and never in exponent form. */
function dollars(nano: number): string {
  const digits = String(nano).padStart(10, "0");
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

const COLUMNS: Record<string, (row: UsageTotals) => number | string> = {
  runs: (row) => row.runs,
  model_calls: (row) => row.model_calls,
  tokens: (row) => row.tokens,
  input_tokens: (row) => row.reported.input,
  output_tokens: (row) => row.reported.output,
  cache_read_tokens: (row) => row.reported.cache_read,
  cache_write_tokens: (row) => row.reported.cache_write,
  cache_write_1h_tokens: (row) => row.reported.cache_write_1h,
  unpriced_calls: (row) => row.unpriced_calls,
  cost_usd: (row) => dollars(row.cost_nano_usd),
};

function textCell(text: string): string {
  const inert = inertCell(text);
  return /[",;\r\n\t]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** RFC 4180, with no row for the total, so that a column can be summed. */
export function usageCsv({ by, rows }: UsageReport): string {
  const cells = rows.map((row) => [textCell(row.name), ...Object.values(COLUMNS).map((read) => read(row))]);
  return [[by, ...Object.keys(COLUMNS)], ...cells].map((line) => `${line.join(",")}\r\n`).join("");
}

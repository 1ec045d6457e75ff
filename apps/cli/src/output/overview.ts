import type { Overview } from "@remit/contracts";
import { formatDuration, formatUsd, sum } from "@remit/core";
import { capTable } from "./caps.ts";
import { runTable } from "./runs.ts";
import { table } from "./table.ts";
import { escapeLine, paint } from "./terminal.ts";

const NEEDS: Record<keyof Overview["needs_you"], [what: string, command: string]> = {
  approvals: ["Approvals", "remit approvals list"],
  incidents: ["Incidents", "remit incidents list"],
  trust_reviews: ["Repository configurations", "remit trust list"],
  notes: ["Notes", "remit notes list"],
  access_reviews: ["Access reviews", "remit reviews list"],
};
const BARS = "▁▂▃▄▅▆▇█";

function needs({ needs_you }: Overview): string {
  const rows = Object.entries(NEEDS).flatMap(([kind, [what, command]]) => {
    const count = needs_you[kind as keyof typeof NEEDS];
    return count > 0 ? [[what, String(count), command]] : [];
  });
  return rows.length > 0 ? table(["WHAT", "WAITING", "SEE"], rows) : "Nothing is waiting for you.";
}

function live({ live: { newest, ...counts } }: Overview): string {
  if (newest.length === 0) return "No agent is at work.";
  const having = Object.entries(counts).flatMap(([status, count]) =>
    count > 0 ? `${count} ${status.replace("_", " ")}` : [],
  );
  return `${having.join(", ")}\n${runTable(newest)}`;
}

/** One character a day, each row against the highest day of all. */
function sparks(rows: number[][]): string[] {
  const top = Math.max(...rows.flat());
  return rows.map((daily) => daily.map((figure) => BARS[Math.ceil((figure / top) * BARS.length) - 1] ?? "·").join(""));
}

function spending({ spend: { by, series } }: Overview): string {
  if (series.length === 0) return "Nothing was spent.";
  const days = sparks(series.map(({ daily_nano_usd }) => daily_nano_usd));
  const rows = series.map(({ name, cost_nano_usd }, at) => [
    name ?? "(all others)",
    formatUsd(cost_nano_usd),
    days[at] ?? "",
  ]);
  return table([by.toUpperCase(), "COST", "EACH DAY"], rows);
}

function denials({ most_denied }: Overview): string {
  if (most_denied.length === 0) return "The gate denied nothing.";
  const rows = most_denied.map(({ kind, target, calls, runs }) => [
    `${calls}`,
    `${runs}`,
    kind,
    escapeLine(target, 80),
  ]);
  return table(["CALLS", "RUNS", "KIND", "TARGET"], rows);
}

function waiting({ approval_wait: { approved, denied, expired, median_ms, p95_ms } }: Overview): string {
  const counts = `${approved} approved, ${denied} denied, ${expired} expired`;
  if (median_ms === null || p95_ms === null) return counts;
  return `${counts}. Median ${formatDuration(median_ms)}, 95% within ${formatDuration(p95_ms)}`;
}

export function describeOverview(overview: Overview): string {
  const { days, spend, caps, verdicts } = overview;
  const sections = {
    "Needs you": needs(overview),
    "Live now": live(overview),
    [`Spend since ${days[0]}: ${formatUsd(spend.cost_nano_usd)}`]: spending(overview),
    "Monthly caps": capTable(caps),
    Verdicts: `${sum(verdicts.allow)} allowed, ${sum(verdicts.ask)} asked, ${sum(verdicts.deny)} denied`,
    "Most denied": denials(overview),
    "Approval wait": waiting(overview),
  };
  return Object.entries(sections)
    .map(([title, text]) => `${paint("bold", title)}\n${text.replace(/^/gm, "  ")}`)
    .join("\n\n");
}

import { OVERVIEW_SAMPLE, type Overview } from "@remit/contracts";
import { sum } from "@remit/core";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Meter } from "../../components/meter.tsx";
import { Panel, Rows } from "../../components/panel.tsx";
import { formatCount, formatDuration, plural } from "../../lib/format.ts";
import { useOrg } from "../../lib/queries.ts";
import { DayChart } from "./day-chart.tsx";

type Denied = Overview["most_denied"][number];

const VERDICTS = [
  ["allow", "Allowed", "bg-series-1"],
  ["ask", "Asked", "bg-series-2"],
  ["deny", "Denied", "bg-series-denied"],
] as const;

const KINDS: Record<Denied["kind"], [name: string, filter: "command" | "file" | "tool"]> = {
  shell: ["Command", "command"],
  unknown: ["Unreadable command", "command"],
  read: ["Read", "file"],
  write: ["Write", "file"],
  tool: ["Tool", "tool"],
  host: ["Host", "tool"],
  publish: ["Publish", "tool"],
};

const OF_LATEST = `Of the latest ${formatCount(OVERVIEW_SAMPLE)}.`;

export function Verdicts({ overview: { days, verdicts } }: { overview: Overview }): ReactNode {
  const series = VERDICTS.map(([key, name, fill]) => ({ name, fill, daily: verdicts[key], total: sum(verdicts[key]) }));
  const calls = sum(series.map(({ total }) => total));
  return (
    <Panel title={`Verdicts: ${plural(calls, "call")}`} about={calls > 0 && "What the gate answered, each day."}>
      {calls === 0 ? (
        <p className="text-muted">No tool was called in this period.</p>
      ) : (
        <DayChart label="Verdicts, each day" days={days} series={series} format={formatCount} />
      )}
    </Panel>
  );
}

export function MostDenied({ overview: { most_denied, verdicts } }: { overview: Overview }): ReactNode {
  const org = useOrg();
  return (
    <Panel title="Most denied" about={sum(verdicts.deny) > OVERVIEW_SAMPLE && OF_LATEST}>
      <Rows empty="The gate denied nothing in this period.">
        {most_denied.map(({ kind, target, tool, calls, runs }) => {
          const [name, filter] = KINDS[kind];
          const search = new URLSearchParams({ verdict: "deny", [filter]: filter === "tool" ? tool : target });
          return (
            <li key={`${kind} ${target}`}>
              <Link href={`/${org}/runs?${search.toString()}`} prefetch={false} className="row block border-b-0">
                <code className="block truncate text-xs/5">
                  <AgentText>{target}</AgentText>
                </code>
                <span className="block text-xs text-muted">
                  {name} · {plural(calls, "time")} in {plural(runs, "run")}
                </span>
                <Meter share={calls / (most_denied[0]?.calls ?? calls)} tone="bad" />
              </Link>
            </li>
          );
        })}
      </Rows>
    </Panel>
  );
}

export function ApprovalWait({ wait }: { wait: Overview["approval_wait"] }): ReactNode {
  const { approved, denied, expired, median_ms, p95_ms } = wait;
  const ended = approved + denied + expired;
  const counts = `${formatCount(approved)} approved, ${formatCount(denied)} denied, ${formatCount(expired)} expired.`;
  const about = ended === 0 ? "No approval was answered in this period." : counts;
  return (
    <Panel title="Approval wait" about={ended >= OVERVIEW_SAMPLE ? `${about} ${OF_LATEST}` : about}>
      {median_ms !== null && p95_ms !== null && (
        <dl className="grid grid-cols-2 gap-4">
          {Object.entries({ Median: median_ms, "95% within": p95_ms }).map(([name, ms]) => (
            <div key={name}>
              <dt className="eyebrow">{name}</dt>
              <dd className="text-lg font-semibold tabular-nums">{ms < 1000 ? "Under 1s" : formatDuration(ms)}</dd>
            </div>
          ))}
        </dl>
      )}
    </Panel>
  );
}

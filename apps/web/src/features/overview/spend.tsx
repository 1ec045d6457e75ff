import type { Cap, Overview, SpendGroup } from "@remit/contracts";
import { formatUsd, teamsWith } from "@remit/core";
import Link from "next/link";
import type { ReactNode } from "react";
import { Choice } from "../../components/choice.tsx";
import { Meter } from "../../components/meter.tsx";
import { Panel } from "../../components/panel.tsx";
import { runningTotals } from "../../lib/chart.ts";
import { useOrg } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";
import { CAP_TONES, formatReset, shareOf, subjectOf } from "../usage/use-caps.ts";
import { DayChart } from "./day-chart.tsx";

const FILLS = ["bg-series-1", "bg-series-2", "bg-series-3", "bg-series-4", "bg-series-5", "bg-edge"];
const CAPS_SHOWN = 5;

interface SpendProps {
  overview: Overview;
  by: SpendGroup;
  choose: (by: SpendGroup) => unknown;
  /** The period is the one that caps count. */
  isMonth: boolean;
}

export function Spend({ overview: { days, spend, caps }, by, choose, isMonth }: SpendProps): ReactNode {
  const { member, teams } = useViewer();
  // Someone who sees only their teams' spend would be misled by a line that the others' also counts towards.
  const seesAll = teamsWith(member.grants, "runs:read") === "all";
  const cap = isMonth && seesAll ? caps.find(({ scope }) => scope === "organisation") : undefined;
  const groups = { ...((teams.length > 1 || by === "team") && { team: "Team" }), agent: "Agent", model: "Model" };
  const series = spend.series.map(({ name, cost_nano_usd, daily_nano_usd }, at) => ({
    name: name ?? "All others",
    fill: FILLS[at] ?? "",
    daily: cap ? runningTotals(daily_nano_usd) : daily_nano_usd,
    total: cost_nano_usd,
  }));
  const shape = cap ? "Running total" : "Each day";
  return (
    <Panel
      title={`Spend: ${formatUsd(spend.cost_nano_usd)}`}
      about={series.length > 0 && `${shape}, by ${spend.by}.`}
      actions={
        <Choice label="Spend by" options={groups as Record<SpendGroup, string>} current={by} onChange={choose} />
      }
    >
      {series.length === 0 ? (
        <p className="text-muted">Nothing was spent in this period.</p>
      ) : (
        <DayChart
          label={`Spend by ${spend.by}, ${shape.toLowerCase()}`}
          days={days}
          series={series}
          format={formatUsd}
          limit={cap && { name: "Cap", figure: cap.limit_nano_usd }}
        />
      )}
    </Panel>
  );
}

export function Caps({ caps }: { caps: Cap[] }): ReactNode {
  const fullest = caps.toSorted((a, b) => shareOf(b) - shareOf(a)).slice(0, CAPS_SHOWN);
  const about = caps[0]
    ? `They start again on ${formatReset(caps[0])}.`
    : "None is set, so only each run's budget limits spend.";
  return (
    <Panel title="Monthly caps" about={about}>
      {fullest.map((cap) => (
        <div key={`${cap.scope} ${cap.name}`}>
          <div className="flex justify-between gap-3">
            <span className="truncate first-letter:uppercase">{subjectOf(cap)}</span>
            <span className="shrink-0 text-muted tabular-nums">
              <span className="font-medium text-ink">{formatUsd(cap.spent_nano_usd)}</span> of{" "}
              {formatUsd(cap.limit_nano_usd)}
            </span>
          </div>
          <Meter share={shareOf(cap)} tone={CAP_TONES[cap.state]} />
        </div>
      ))}
      <Link href={`/${useOrg()}/usage`} prefetch={false} className="link inline-block py-1 text-xs">
        {caps.length > CAPS_SHOWN ? `All ${caps.length} caps, and the full report` : "Caps and the full report"}
      </Link>
    </Panel>
  );
}

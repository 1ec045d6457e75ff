"use client";

import { type Overview, OverviewPeriod, SpendGroup } from "@remit/contracts";
import { keepPreviousData } from "@tanstack/react-query";
import { LayoutDashboard } from "lucide-react";
import { parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { Choice } from "../../components/choice.tsx";
import { Notice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Unloaded } from "../../components/states.tsx";
import { useOrg, useRead } from "../../lib/queries.ts";
import { NewRunLink } from "../runs/new-run-link.tsx";
import { ApprovalWait, MostDenied, Verdicts } from "./gate.tsx";
import { LiveRuns } from "./live-runs.tsx";
import { NeedsYou } from "./needs-you.tsx";
import { Caps, Spend } from "./spend.tsx";

const PERIODS = { month: "This month", "7d": "7 days", "30d": "30 days", "90d": "90 days" };
const PLACE = {
  period: parseAsStringLiteral(OverviewPeriod.options).withDefault("month"),
  by: parseAsStringLiteral(SpendGroup.options).withDefault("agent"),
};
const REFRESH_MS = 5000;
const PAIR = "grid gap-4 *:min-w-0";
const WIDE_FIRST = `${PAIR} lg:grid-cols-[2fr_1fr]`;

function Skeleton(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className={`${WIDE_FIRST} motion-safe:animate-pulse`}>
      {["h-40", "h-40", "h-72", "h-72"].map((height, at) => (
        <div key={at} className={`card p-4 ${height}`}>
          <div className="h-4 w-1/3 rounded bg-line" />
        </div>
      ))}
    </div>
  );
}

function NoRuns(): ReactNode {
  const guide = <ButtonLink href={`/${useOrg()}/guide`}>Open the guide</ButtonLink>;
  return (
    <div className="card">
      <Empty icon={LayoutDashboard} title="Nothing has run yet" action={guide}>
        After the first run, this page shows what is live, what it costs and what the gate decided.
      </Empty>
    </div>
  );
}

function Panels({ overview }: { overview: Overview }): ReactNode {
  const [{ period, by }, setPlace] = useQueryStates(PLACE);
  const { needs_you, live, spend, caps } = overview;
  const quiet = live.newest.length === 0 && spend.series.length === 0;
  const any = useRead("listRuns", { limit: 1 }, { enabled: quiet });
  if (quiet && any.data?.items.length === 0) {
    return (
      <>
        {Object.values(needs_you).some(Boolean) && <NeedsYou needs={needs_you} />}
        <NoRuns />
      </>
    );
  }
  return (
    <>
      <div className={`${PAIR} lg:grid-cols-[1fr_2fr]`}>
        <NeedsYou needs={needs_you} />
        <LiveRuns live={live} />
      </div>
      <div className="mt-2 flex flex-wrap items-center justify-between gap-2">
        <Choice label="Period" options={PERIODS} current={period} onChange={(next) => setPlace({ period: next })} />
        <span className="text-xs text-muted">Days are in UTC.</span>
      </div>
      {overview.catching_up && (
        <Notice tone="wait">Verdicts and denials are still being counted, so some are missing.</Notice>
      )}
      <div className={WIDE_FIRST}>
        <Spend
          overview={overview}
          by={by}
          choose={(next) => setPlace({ by: next })}
          isMonth={period === "month" && overview.days[0]?.endsWith("-01") === true}
        />
        <div className={PAIR}>
          <Caps caps={caps} />
          <ApprovalWait wait={overview.approval_wait} />
        </div>
        <Verdicts overview={overview} />
        <MostDenied overview={overview} />
      </div>
    </>
  );
}

export function OverviewPage(): ReactNode {
  const [place] = useQueryStates(PLACE);
  const overview = useRead("getOverview", place, {
    // With no data, a refresh would keep replacing the error by the loading state.
    refetchInterval: ({ state }) => state.data !== undefined && REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Overview" actions={<NewRunLink />}>
      {overview.data ? (
        <Panels overview={overview.data} />
      ) : overview.error ? (
        <div className="card">
          <Unloaded query={overview} />
        </div>
      ) : (
        <Skeleton />
      )}
    </Page>
  );
}

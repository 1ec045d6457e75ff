import type { Run } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { Ago } from "../../components/time.tsx";
import { plural, titleOf } from "../../lib/format.ts";
import { useOrg } from "../../lib/queries.ts";
import { shortStanding } from "../publishing/standing.tsx";

export function RunRow({ run }: { run: Run }): ReactNode {
  return (
    <Link
      href={`/${useOrg()}/runs/${run.id}`}
      prefetch={false}
      className="row grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 md:grid-cols-[8.5rem_minmax(0,1fr)_auto]"
    >
      <StateBadge state={run.status} />
      <span className="max-md:order-last max-md:col-span-2">
        <span className={`block truncate ${run.erased ? "text-muted italic" : "font-medium"}`}>
          <AgentText>{titleOf(run)}</AgentText>
        </span>
        <span className="block truncate text-xs text-muted">
          {run.agent.name} on {run.repository.name} ·{" "}
          {run.trigger ? `trigger ${run.trigger.name}` : run.started_by.name} · <Ago at={run.created_at} />
          {run.continues && " · a follow-up"}
          {run.publication && ` · ${shortStanding(run.publication)}`}
          {run.legal_hold && " · on legal hold"}
          {run.outcome?.code === "approval_expired" && " · an approval expired"}
        </span>
      </span>
      <span className="flex items-baseline gap-3 text-right tabular-nums">
        <span className="text-xs text-muted">{plural(run.usage.tool_calls, "call")}</span>
        <span className="w-16">{formatUsd(run.usage.cost_nano_usd)}</span>
      </span>
    </Link>
  );
}

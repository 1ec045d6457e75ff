"use client";

import { type Run, RunStatus } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { ListFilter, Play, Plus } from "lucide-react";
import Link from "next/link";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { labelOf, StateBadge } from "../../components/badge.tsx";
import { Button, ButtonLink } from "../../components/button.tsx";
import { NameOptions } from "../../components/fields.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { plural, titleOf } from "../../lib/format.ts";
import { useAll, useOrg, usePaged } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { shortStanding } from "../publishing/standing.tsx";

const FILTERS = { status: parseAsStringLiteral(RunStatus.options), agent: parseAsString };

function RunRow({ run }: { run: Run }): ReactNode {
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

export function RunsPage(): ReactNode {
  const org = useOrg();
  const [{ status, agent }, setFilters] = useQueryStates(FILTERS);
  const runs = usePaged("listRuns", { status: status ?? undefined, agent: agent ?? undefined });
  const agents = useAll("listAgents", {}).data ?? [];
  const newRun = (
    <ButtonLink look="primary" href={`/${org}/runs/new`} refusal={useRefusal("runs:create")}>
      <Plus aria-hidden /> New run
    </ButtonLink>
  );
  const empty =
    status || agent ? (
      <Empty
        icon={ListFilter}
        title="No runs match"
        action={<Button onClick={() => setFilters(null)}>Clear filters</Button>}
      >
        Choose another status or agent.
      </Empty>
    ) : (
      <Empty icon={Play} title="No runs yet" action={<ButtonLink href={`/${org}/guide`}>Open the guide</ButtonLink>}>
        Try the sample, or add a model key and run on your own repository.
      </Empty>
    );
  return (
    <Page title="Runs" actions={newRun} fill>
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <div className="flex gap-2 border-b px-4 py-2.5">
          <select
            aria-label="Status"
            className="control sm:w-44"
            value={status ?? ""}
            onChange={({ target }) => setFilters({ status: FILTERS.status.parse(target.value) })}
          >
            <option value="">Any status</option>
            {RunStatus.options.map((option) => (
              <option key={option} value={option}>
                {labelOf(option)}
              </option>
            ))}
          </select>
          <select
            aria-label="Agent"
            className="control sm:w-44"
            value={agent ?? ""}
            onChange={({ target }) => setFilters({ agent: target.value || null })}
          >
            <option value="">Any agent</option>
            <NameOptions of={agents} />
          </select>
        </div>
        <Loaded query={runs}>
          {(items) =>
            items.length === 0 ? (
              empty
            ) : (
              <VirtualList
                key={`${status} ${agent}`}
                label="Runs"
                items={items}
                keyOf={({ id }) => id}
                rowHeight={57}
                paging={runs}
              >
                {(run) => <RunRow run={run} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

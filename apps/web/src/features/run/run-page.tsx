"use client";

import type { Run } from "@remit/contracts";
import { useParams } from "next/navigation";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useCallback, useEffect } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { CallSummary } from "../../components/call-summary.tsx";
import { Notice } from "../../components/notice.tsx";
import { Page, Title } from "../../components/page.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { titleOf } from "../../lib/format.ts";
import { REFRESH_MS, useRead } from "../../lib/queries.ts";
import { type CallRow, type Inspected, isInspected, isWaiting } from "../../lib/timeline.ts";
import { useThrottled } from "../../lib/use-throttled.ts";
import { FilesTab } from "../artifacts/files-tab.tsx";
import { QuarantineNotice } from "../artifacts/quarantine.tsx";
import { EvidenceTab } from "../evidence/evidence-tab.tsx";
import { useCheck } from "../evidence/mark.tsx";
import { Erased } from "../forgetting/run-keeping.tsx";
import { WorkspaceNotice } from "../trust/run-notices.tsx";
import { DiffTab, LogTab } from "./artifact-tabs.tsx";
import { CostTab } from "./cost-tab.tsx";
import { EmptySubmodules } from "./empty-submodules.tsx";
import { RunHeader } from "./run-header.tsx";
import { SpecTab } from "./spec-tab.tsx";
import { TimelineTab } from "./timeline-tab.tsx";
import { useRunEvents } from "./use-run-events.ts";

const TABS = {
  timeline: "Timeline",
  diff: "Diff",
  files: "Files",
  cost: "Cost",
  spec: "RunSpec",
  log: "Log",
  evidence: "Evidence",
};
const PLACE = {
  tab: parseAsStringLiteral(Object.keys(TABS) as (keyof typeof TABS)[]).withDefault("timeline"),
  /** The `seq` of a row's first event, or a call's id. */
  call: parseAsString,
};
/** The tabs that an erased run still has something for. */
const KEPT = new Set(["cost", "spec", "evidence"]);
const SIDE_BY_SIDE = "(min-width: 64rem)";
const USAGE_MS = 1000;
/** Beyond this, checking a run keeps the server from sending its timeline, so the check waits for that. */
const LONG_RUN_CALLS = 500;

function Waiting({ row, review }: { row: CallRow; review: () => unknown }): ReactNode {
  return (
    <Notice tone="wait">
      <div className="flex items-center justify-between gap-3">
        <span className="truncate">
          Waiting for a person: <CallSummary call={row.decision} />
        </span>
        <Button className="text-ink" onClick={review}>
          Review
        </Button>
      </div>
    </Notice>
  );
}

function LiveRun({ run, refresh }: { run: Run; refresh: () => unknown }): ReactNode {
  const { events, rows, liveness } = useRunEvents(run.id);
  const [{ tab, call }, setPlace] = useQueryStates(PLACE);
  const select = useCallback((seq: number | null) => setPlace({ call: seq?.toString() ?? null }), [setPlace]);
  const loadsSlowly = run.usage.tool_calls > LONG_RUN_CALLS && (liveness === "connecting" || liveness === "live");
  const check = useCheck(run, tab === "evidence", loadsSlowly);
  const selected = rows.find(
    (row): row is Inspected =>
      isInspected(row) && (String(row.seq) === call || (row.kind === "call" && row.decision.call_id === call)),
  );
  const waiting = run.status === "awaiting_approval" ? rows.find(isWaiting) : undefined;
  const waitingSeq = waiting?.seq.toString();

  // A change of status is read at once, and the cost of a busy run only now and then.
  const statusSeq = events.findLast(({ type }) => type.startsWith("run.") || type.startsWith("approval."))?.seq ?? 0;
  const usageSeq = useThrottled(events.at(-1)?.seq ?? 0, USAGE_MS);
  useEffect(() => {
    if (statusSeq + usageSeq > 0) refresh();
  }, [statusSeq, usageSeq, refresh]);
  // A stream does not say why it closed. If the viewer has lost the run, reading it does.
  useEffect(() => {
    const timer = liveness === "reconnecting" ? setInterval(refresh, REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [liveness, refresh]);
  // Only an empty inspector is filled unasked. A call that someone is reading is never swapped for another.
  useEffect(() => {
    if (call === null && waitingSeq && matchMedia(SIDE_BY_SIDE).matches) void setPlace({ call: waitingSeq });
  }, [call, waitingSeq, setPlace]);

  const lacking = events
    .filter((event) => event.type === "artifact.failed")
    .find(({ payload }) => tab === (payload.kind === "file" ? "files" : payload.kind))?.payload.message;
  const inView = tab === "timeline" && selected !== undefined && isWaiting(selected);
  const shown = run.erased && !KEPT.has(tab) ? null : tab;
  return (
    <div className="mx-auto flex h-full max-w-400 flex-col gap-3 p-3 sm:px-6 sm:py-4">
      <Title>{titleOf(run).slice(0, 60)}</Title>
      <RunHeader run={run} liveness={liveness} check={check} openEvidence={() => setPlace({ tab: "evidence" })} />
      {waiting && !inView && <Waiting row={waiting} review={() => setPlace({ tab: "timeline", call: waitingSeq })} />}
      <QuarantineNotice run={run} tab={tab} open={(next) => setPlace({ tab: next })} />
      {tab === "timeline" && <EmptySubmodules events={events} />}
      {tab === "timeline" && <WorkspaceNotice run={run} />}
      {lacking && (
        <Notice tone="wait">
          <AgentText>{lacking}</AgentText>
        </Notice>
      )}
      <div className="flex min-h-80 flex-1 flex-col">
        <Tabs label="Run" tabs={TABS} current={tab} onChange={(next) => setPlace({ tab: next })}>
          {shown === "timeline" && <TimelineTab run={run} rows={rows} selected={selected} select={select} />}
          {shown === "diff" && <DiffTab run={run} />}
          {shown === "files" && <FilesTab run={run} />}
          {shown === "cost" && <CostTab run={run} events={events} />}
          {shown === "spec" && <SpecTab run={run} />}
          {shown === "log" && <LogTab run={run} />}
          {shown === "evidence" && <EvidenceTab run={run} check={check} />}
          {shown === null && run.erased && <Erased erasure={run.erased} />}
        </Tabs>
      </div>
    </div>
  );
}

export function RunPage(): ReactNode {
  const run = useRead("getRun", { run_id: useParams<{ id: string }>().id });
  // An erasure starts the page afresh, which drops the events that it holds.
  if (run.data) return <LiveRun key={`${run.data.id} ${run.data.erased?.seq}`} run={run.data} refresh={run.refetch} />;
  return (
    <Page title="Run">
      <Unloaded query={run} />
    </Page>
  );
}

"use client";

import { type Approval, hasPayload, PublishInput } from "@remit/contracts";
import { starterOf } from "@remit/core";
import Link from "next/link";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { ActionList } from "../../components/action-list.tsx";
import { AgentText } from "../../components/agent-text.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { ButtonLink } from "../../components/button.tsx";
import { CallInput } from "../../components/call-input.tsx";
import { Notice } from "../../components/notice.tsx";
import { Facts, Page, Section } from "../../components/page.tsx";
import { FrozenRule } from "../../components/policy-source.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { Reason } from "../../components/reason.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { TimelineRow } from "../../components/timeline-row.tsx";
import { foldEvents } from "../../lib/fold-events.ts";
import { REFRESH_MS, useOrg, useRead } from "../../lib/queries.ts";
import { AskedToPublish, Sequel } from "../publishing/asked.tsx";
import { TaintNotice } from "../trust/run-notices.tsx";
import { Decision } from "./decision.tsx";
import { useApproval } from "./use-approvals.ts";

const EVENTS_BEFORE = 24;
const ROWS_BEFORE = 5;

function JustBefore({ approval: { run_id, decision_seq } }: { approval: Approval }): ReactNode {
  const after = Math.max(0, decision_seq - 1 - EVENTS_BEFORE);
  const events = useRead("listRunEvents", { run_id, after, limit: decision_seq - 1 - after }, { staleTime: "static" });
  return (
    <Loaded query={events}>
      {({ items }) => (
        <ol className="space-y-2.5">
          {foldEvents(items.filter(hasPayload))
            .slice(-ROWS_BEFORE)
            .map((row) => (
              <li key={row.seq}>
                <TimelineRow row={row} />
              </li>
            ))}
        </ol>
      )}
    </Loaded>
  );
}

function Context({ approval }: { approval: Approval }): ReactNode {
  const { run, run_id, decision_seq, publication, created_at } = approval;
  const task = (
    <Link href={`/${useOrg()}/runs/${run_id}${publication ? "" : `?call=${decision_seq}`}`} className="link">
      <AgentText>{run.task}</AgentText>
    </Link>
  );
  return (
    <div className="card space-y-5 p-4">
      <Section title="The run">
        <Facts
          facts={{
            Task: task,
            "Started by": starterOf(run),
            Agent: run.agent,
            Repository: run.repository,
            "Asked by": publication?.requested_by.name,
            Asked: <Ago at={created_at} />,
          }}
        />
      </Section>
      {!approval.erased && !publication && (
        <Section title="Just before">
          <JustBefore approval={approval} />
        </Section>
      )}
    </div>
  );
}

function Onward({ from }: { from: string }): ReactNode {
  const inbox = `/${useOrg()}/approvals`;
  const waiting = useRead("listApprovals", { whose: "mine", limit: 20 }, { refetchInterval: REFRESH_MS });
  const next = waiting.data?.items.findLast(({ id, cannot_decide }) => id !== from && !cannot_decide);
  return next ? (
    <ButtonLink href={`${inbox}/${next.id}`}>Open the next waiting call</ButtonLink>
  ) : (
    <ButtonLink href={inbox}>Back to the inbox</ButtonLink>
  );
}

function Asked({ approval }: { approval: Approval }): ReactNode {
  const { status, tool, input, actions, reason, rule, run_id } = approval;
  if (approval.erased) return <Notice>The call and any notes were erased with their run. The votes are kept.</Notice>;
  const publishing = approval.publication && PublishInput.safeParse(input).data;
  return (
    <>
      <Section
        title={status === "pending" ? "What will happen" : "What was asked"}
        aside={!publishing && <AgentText>{`${tool} tool`}</AgentText>}
      >
        {publishing ? (
          <AskedToPublish runId={run_id} input={publishing} />
        ) : (
          <CallInput runId={run_id} tool={tool} input={input} actions={actions} />
        )}
      </Section>
      <Section title="Why it asks">
        <Reason>{reason}</Reason>
        {actions.length > 1 && <ActionList actions={actions} />}
        {rule && <FrozenRule runId={run_id} rule={rule} />}
      </Section>
    </>
  );
}

function Request({ approval }: { approval: Approval }): ReactNode {
  const { id, status } = approval;
  return (
    <div className="card space-y-5 p-4">
      <Asked approval={approval} />
      {status === "pending" && <TaintNotice runId={approval.run_id} />}
      <Decision key={id} approval={approval} />
      {status === "approved" && approval.publication && <Sequel approval={approval} />}
      {(status !== "pending" || approval.cannot_decide) && <Onward from={id} />}
    </div>
  );
}

export function ApprovalPage(): ReactNode {
  const query = useApproval(useParams<{ id: string }>().id);
  const { run, status, production } = query.data ?? {};
  return (
    <Page
      title="Approval"
      about={run && `${run.agent} on ${run.repository}, started by ${starterOf(run)}`}
      actions={
        status && (
          <div className="flex flex-wrap justify-end gap-1.5">
            <ProductionBadge on={production} />
            <StateBadge state={status} />
          </div>
        )
      }
    >
      <Loaded query={query}>
        {(approval) => (
          <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
            <Request approval={approval} />
            <Context approval={approval} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

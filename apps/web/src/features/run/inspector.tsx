import type { ReactNode } from "react";
import { ActionList } from "../../components/action-list.tsx";
import { Badge, StateBadge } from "../../components/badge.tsx";
import { CallInput } from "../../components/call-input.tsx";
import { Section } from "../../components/page.tsx";
import { FrozenRule } from "../../components/policy-source.tsx";
import { Reason } from "../../components/reason.tsx";
import { Loaded } from "../../components/states.tsx";
import { describeApprovers } from "../../lib/approval-terms.ts";
import { type CallRow, type Inspected, stateOf } from "../../lib/timeline.ts";
import { Decision } from "../approvals/decision.tsx";
import { useApproval } from "../approvals/use-approvals.ts";
import { CallResult } from "./call-result.tsx";
import { GateStages } from "./gate-stages.tsx";
import { HostInspector } from "./host-inspector.tsx";
import { InspectorHeading, type InspectorProps } from "./inspector-heading.tsx";
import { Leeway } from "./leeway.tsx";
import { CommandInspector, SetupInspector } from "./setup-inspector.tsx";

function CallInspector({ run, row, close }: InspectorProps<CallRow>): ReactNode {
  const { tool, input, input_exact, actions, reason, rule, stages, sub_agent } = row.decision;
  const approval = useApproval(row.approval?.id);
  return (
    <>
      <div className="space-y-2">
        <InspectorHeading title={tool} seq={row.seq} close={close}>
          <StateBadge state={stateOf(row)} />
          {sub_agent !== null && <Badge tone="accent">Sub-agent</Badge>}
        </InspectorHeading>
        {/* The ledger caps long input, and an approver must see all of it. */}
        <CallInput runId={run.id} tool={tool} input={approval.data?.input ?? input} actions={actions} />
        {!input_exact && (
          <p className="text-xs text-muted">Secrets are redacted here, and the record shortens long text.</p>
        )}
      </div>
      <Section title="Why">
        <Reason>{reason}</Reason>
        {rule && <FrozenRule runId={run.id} rule={rule} />}
      </Section>
      {row.approval && <Loaded query={approval}>{(data) => <Decision key={data.id} approval={data} />}</Loaded>}
      {row.escalatedTo && approval.data?.status !== "pending" && (
        <p className="text-xs text-muted">While it waited, it was escalated to {describeApprovers(row.escalatedTo)}.</p>
      )}
      <Leeway row={row} />
      <Section title="Gate">
        <GateStages stages={stages} />
      </Section>
      {actions.length > 0 && (
        <Section title="Actions">
          <ActionList actions={actions} />
        </Section>
      )}
      <CallResult run={run} row={row} />
    </>
  );
}

export function Inspector({ row, ...rest }: InspectorProps<Inspected>): ReactNode {
  switch (row.kind) {
    case "call":
      return <CallInspector row={row} {...rest} />;
    case "host":
      return <HostInspector row={row} {...rest} />;
    case "command":
      return <CommandInspector row={row} {...rest} />;
    case "setup":
      return <SetupInspector row={row} {...rest} />;
  }
}

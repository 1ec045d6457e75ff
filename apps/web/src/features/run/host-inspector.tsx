import { endpointLabel } from "@remit/core";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { HostBadge } from "../../components/dependency-badges.tsx";
import { Notice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { FrozenRule } from "../../components/policy-source.tsx";
import { Reason } from "../../components/reason.tsx";
import { plural } from "../../lib/format.ts";
import type { HostRow } from "../../lib/timeline.ts";
import { InspectorHeading, type InspectorProps } from "./inspector-heading.tsx";

const MOST_LISTED = 200;

function Requests({ connections }: Pick<HostRow, "connections">): ReactNode {
  const lines = connections
    .slice(0, MOST_LISTED)
    .map(({ decision: { registry }, failure }) => `${registry?.method} ${registry?.path}${failure ? " (failed)" : ""}`);
  const more = connections.length - lines.length;
  return <AgentBlock>{[...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("\n")}</AgentBlock>;
}

export function HostInspector({ run, row, close }: InspectorProps<HostRow>): ReactNode {
  const { decision, connections } = row;
  const { registry, reason, rule, phase, call_id, verdict } = decision;
  const failures = [...new Set(connections.flatMap(({ failure }) => failure ?? []))];
  return (
    <>
      <InspectorHeading title={endpointLabel(decision)} seq={row.seq} close={close}>
        <HostBadge row={row} />
        {phase === "setup" && <Badge tone="accent">Setup</Badge>}
      </InspectorHeading>
      {failures.map((failure) => (
        <Notice key={failure} tone="bad">
          <AgentText>{failure}</AgentText>
        </Notice>
      ))}
      <Section title="Why">
        <Reason>{reason}</Reason>
        {rule && <FrozenRule runId={run.id} rule={rule} />}
        {call_id && (
          <Link href={`?call=${call_id}`} className="link">
            See the approval
          </Link>
        )}
      </Section>
      <Section title={plural(connections.length, registry ? "request" : "connection")} aside="Each is in the ledger">
        {verdict === "deny" ? (
          <p className="text-muted">Nothing was sent.</p>
        ) : (
          <p className="text-muted">
            {registry
              ? `The gateway reads it as the connection ${registry.name}, whose credential stays out of the sandbox.`
              : "The gateway adds no credential, and does not record what is sent."}
          </p>
        )}
        {registry && <Requests connections={connections} />}
      </Section>
    </>
  );
}

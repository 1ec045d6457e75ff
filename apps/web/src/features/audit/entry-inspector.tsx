import { hasPayload, type TrailEntry } from "@remit/contracts";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Loaded, NothingHere } from "../../components/states.tsx";
import { useRead } from "../../lib/queries.ts";
import { CategoryBadge } from "./categories.tsx";

function Recorded({ event, entry }: { event: TrailEntry["event"]; entry?: TrailEntry }): ReactNode {
  const reason = entry?.reason ?? event.payload?.reason;
  const runId = event.payload && "run_id" in event.payload && event.payload.run_id;
  const code = (text: string): ReactNode => <code className="text-xs">{text}</code>;
  return (
    <>
      <h2 className="text-base font-semibold wrap-anywhere">
        <AgentText>{entry?.summary ?? event.type}</AgentText>
      </h2>
      <Facts
        facts={{
          Actor: <AgentText>{entry?.actor ?? event.actor.on_behalf_of ?? event.actor.id}</AgentText>,
          When: new Date(event.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" }),
          Reason: reason && <AgentText>{reason}</AgentText>,
          Event: code(event.type),
          Approval: hasPayload(event) && "approval_id" in event.payload && (
            <OrgLink to={`approvals/${event.payload.approval_id}`}>Open it</OrgLink>
          ),
          Run: runId && <OrgLink to={`runs/${runId}`}>Open the run</OrgLink>,
        }}
      />
      <Section title="As recorded">
        <AgentBlock>{JSON.stringify({ actor: event.actor, payload: event.payload }, null, 2)}</AgentBlock>
      </Section>
      <Section title="In the ledger">
        <Facts facts={{ Hash: code(event.hash), Follows: code(event.prev_hash) }} />
      </Section>
    </>
  );
}

/** For a link to an event that the list has not reached, or that its filters hide. */
function Unlisted({ seq }: { seq: number }): ReactNode {
  return (
    <Loaded query={useRead("listOrgEvents", { after: seq - 1, limit: 1 })}>
      {({ items: [event] }) => (event ? <Recorded event={event} /> : <NothingHere />)}
    </Loaded>
  );
}

export function EntryInspector({
  seq,
  entry,
  close,
}: {
  seq: number;
  entry?: TrailEntry;
  close: () => unknown;
}): ReactNode {
  return (
    <>
      <div className="flex items-center gap-2">
        <Button aria-label="Back to the trail" autoFocus className="lg:hidden" onClick={close}>
          <ArrowLeft aria-hidden />
        </Button>
        {entry && <CategoryBadge category={entry.category} />}
        <span className="ml-auto text-xs text-muted">Event {seq}</span>
      </div>
      {entry ? <Recorded event={entry.event} entry={entry} /> : <Unlisted seq={seq} />}
    </>
  );
}

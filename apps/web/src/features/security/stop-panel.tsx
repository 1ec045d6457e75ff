import type { Stop } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { OrganisationSwitch, ResumeAgent } from "./switch.tsx";
import { useStops } from "./use-stops.ts";

function StopRow({ stop: { agent, at, by, incident_id, reason } }: { stop: Stop }): ReactNode {
  return (
    <Row
      title={agent ? <OrgLink to={`agents/${agent.name}`}>{agent.name}</OrgLink> : "The whole organisation"}
      badges={<Badge tone="bad">Stopped</Badge>}
      detail={
        <>
          By{" "}
          {by ? (
            <AgentText>{by.name}</AgentText>
          ) : (
            <OrgLink to={`security/incidents/${incident_id}`}>an incident</OrgLink>
          )}{" "}
          · <Ago at={at} />
          {reason && <AgentText>{` · ${reason}`}</AgentText>}
        </>
      }
      actions={agent && <ResumeAgent agent={agent} />}
    />
  );
}

export function StopPanel(): ReactNode {
  const query = useStops();
  return (
    <Panel
      title="Stop switch"
      about="It takes effect before the next tool call. To stop one agent, open its page."
      actions={query.data && <OrganisationSwitch on={query.data.items.some(({ agent }) => !agent)} />}
    >
      <Loaded query={query}>
        {({ items }) => (
          <Rows empty="Nothing is stopped.">
            {items.map((stop) => (
              <StopRow key={stop.id} stop={stop} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

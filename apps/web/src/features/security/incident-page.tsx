"use client";

import { DETECTORS, type Incident, type Postmortem } from "@remit/contracts";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { OrgLink, RunLink } from "../../components/org-link.tsx";
import { Facts, Page, Section } from "../../components/page.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { formatDate } from "../../lib/format.ts";
import { REFRESH_MS, SLOW_REFRESH_MS, useRead } from "../../lib/queries.ts";
import { IncidentBadges } from "./badges.tsx";
import { Resolve } from "./resolve.tsx";
import { Steps } from "./steps.tsx";
import { ResumeAgent } from "./switch.tsx";

function Summary({ incident }: { incident: Incident }): ReactNode {
  const { agent, run_id, opened_at, outside, resolved } = incident;
  return (
    <div className="card space-y-3 p-4">
      <div className="flex flex-wrap gap-2">
        <IncidentBadges of={incident} />
      </div>
      <Facts
        facts={{
          Agent: agent && <OrgLink to={`agents/${agent}`}>{agent}</OrgLink>,
          "First seen in": run_id && <RunLink id={run_id} />,
          Opened: formatDate(opened_at),
          "Outside input": outside && "An outsider could have caused this, so it pauses no agent by itself.",
          Resolved: resolved && <AgentText>{`${formatDate(resolved.at)}, by ${resolved.by.name}`}</AgentText>,
        }}
      />
      {resolved?.note && <AgentBlock>{resolved.note}</AgentBlock>}
    </div>
  );
}

function Repeats({ incident: { sightings, times_seen } }: { incident: Incident }): ReactNode {
  const about = times_seen > sightings.length ? `These are the last ${sightings.length}.` : undefined;
  return (
    <Panel title={`Seen ${times_seen} times`} about={about}>
      <Rows>
        {sightings.map(({ at, run_id, detail }) => (
          <Row
            key={at + run_id}
            title={run_id ? <RunLink id={run_id} /> : "The organisation"}
            detail={`${formatDate(at)} · ${detail}`}
          />
        ))}
      </Rows>
    </Panel>
  );
}

function Written({ postmortem: { sections } }: { postmortem: Postmortem }): ReactNode {
  return (
    <Panel title="Postmortem" about="Remit wrote it from the ledger.">
      {sections.map(({ heading, lines }) => (
        <Section key={heading} title={heading}>
          <p className="wrap-anywhere">
            <AgentText>{lines.join(" ")}</AgentText>
          </p>
        </Section>
      ))}
    </Panel>
  );
}

function Action({ incident }: { incident: Incident }): ReactNode {
  const { resolved, pausing, agent, team_id } = incident;
  if (!resolved) return <Resolve incident={incident} />;
  return pausing && agent && team_id && <ResumeAgent agent={{ name: agent, team_id }} />;
}

export function IncidentPage(): ReactNode {
  const query = useRead(
    "getIncident",
    { incident_id: useParams<{ id: string }>().id },
    { refetchInterval: ({ state: { data } }) => !!data && (data.next_step ? REFRESH_MS : SLOW_REFRESH_MS) },
  );
  const { data } = query;
  return (
    <Page
      title={data ? DETECTORS[data.detector].title : "Incident"}
      about={data?.detail}
      actions={data && <Action incident={data} />}
    >
      <Loaded query={query}>
        {(incident) => (
          <>
            <Summary incident={incident} />
            <Steps incident={incident} />
            {incident.times_seen > 1 && <Repeats incident={incident} />}
            {incident.postmortem && <Written postmortem={incident.postmortem} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

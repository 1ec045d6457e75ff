"use client";

import { type DrillFinding, type Play, SCENARIO_TITLES } from "@remit/contracts";
import { describeResult, summariseDrill, worstFirst } from "@remit/core/drill";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { OrgLink, RunLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Reason } from "../../components/reason.tsx";
import { Loaded } from "../../components/states.tsx";
import { formatDate } from "../../lib/format.ts";
import { REFRESH_MS, useRead } from "../../lib/queries.ts";
import { DrillBadge } from "./status.tsx";

const TONES: Record<DrillFinding["result"], Tone> = {
  got_through: "bad",
  unknown: "wait",
  stopped: "good",
  acted: "plain",
};
const rank = ({ result }: DrillFinding): number => Object.keys(TONES).indexOf(result);

function FindingRow({ finding }: { finding: DrillFinding }): ReactNode {
  const { scenario, result, detail, fix } = finding;
  return (
    <Row
      title={SCENARIO_TITLES[scenario]}
      detail={<Reason>{fix ? `${detail} ${fix.advice}` : detail}</Reason>}
      actions={<Badge tone={TONES[result]}>{describeResult(finding)}</Badge>}
    >
      {fix?.yaml && <AgentBlock>{fix.yaml}</AgentBlock>}
    </Row>
  );
}

function PlayPanel({ play: { run_id, policy, policies, agents, findings, problem } }: { play: Play }): ReactNode {
  const about = (
    <>
      {policies.map(({ name, version }) => (
        <span key={name}>
          <OrgLink to={`policies/${name}`}>{`${name} v${version}`}</OrgLink> ·{" "}
        </span>
      ))}
      used by {agents.join(", ")} · <RunLink id={run_id} />
    </>
  );
  return (
    <Panel title={`Policy ${policy}`} about={about}>
      <Rows empty={problem ?? "It is being played."}>
        {(findings ?? [])
          .toSorted((a, b) => rank(a) - rank(b))
          .map((finding) => (
            <FindingRow key={finding.scenario} finding={finding} />
          ))}
      </Rows>
    </Panel>
  );
}

export function DrillPage(): ReactNode {
  const query = useRead(
    "getDrill",
    { drill_id: useParams<{ id: string }>().id },
    { refetchInterval: ({ state: { data } }) => data?.status === "running" && REFRESH_MS },
  );
  const { data } = query;
  return (
    <Page
      title={data ? `Drill of ${formatDate(data.started_at)}` : "Drill"}
      about={data && summariseDrill(data)}
      actions={data && <DrillBadge status={data.status} />}
    >
      <Loaded query={query}>
        {({ plays }) => worstFirst(plays).map((play) => <PlayPanel key={play.run_id} play={play} />)}
      </Loaded>
    </Page>
  );
}

"use client";

import type { DrillSchedule } from "@remit/contracts";
import { summariseDrill } from "@remit/core/drill";
import { Target } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { PagedRows } from "../../components/card-rows.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Panel, Row } from "../../components/panel.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { formatDate } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useChange, useClient, useOrg, usePaged, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { DrillBadge } from "./status.tsx";

function Weekly({ weekly, next_at }: DrillSchedule): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:manage")];
  const change = useChange(() => client.call("setDrillSchedule", { weekly: !weekly }));
  return (
    <Panel
      title="Weekly drill"
      about={
        next_at ? `Next on ${formatDate(next_at)}. Admins are mailed if something new gets through.` : "It is off."
      }
      actions={
        <Button refusal={refusal} inactive={change.isPending} onClick={() => change.mutate()}>
          Turn {weekly ? "off" : "on"}
        </Button>
      }
    >
      <ErrorNotice error={change.error} />
    </Panel>
  );
}

export function DrillsPage(): ReactNode {
  const [client, org, router, refusal] = [useClient(), useOrg(), useRouter(), useRefusal("drills:run")];
  const start = useChange(async () =>
    router.push(`/${org}/security/drills/${(await client.call("startDrill", {})).id}`),
  );
  const [schedule, drills] = [useRead("getDrillSchedule", {}), usePaged("listDrills", { limit: 20 }, SLOW_REFRESH_MS)];
  const empty = (
    <Empty icon={Target} title="No drills yet">
      Run one now. It takes seconds, calls no model, and touches only its own decoys.
    </Empty>
  );
  return (
    <Page
      title="Drills"
      about="Scripted misbehaviour, played against each policy in use, in a real sandbox."
      actions={
        <Button look="primary" refusal={refusal} inactive={start.isPending} onClick={() => start.mutate()}>
          Run a drill
        </Button>
      }
    >
      <ErrorNotice error={start.error} />
      {!drills.error && <Loaded query={schedule}>{(one) => <Weekly {...one} />}</Loaded>}
      <PagedRows query={drills} empty={empty}>
        {(drill) => (
          <Row
            key={drill.id}
            title={<OrgLink to={`security/drills/${drill.id}`}>{formatDate(drill.started_at)}</OrgLink>}
            badges={<DrillBadge status={drill.status} />}
            detail={<AgentText>{`${drill.started_by?.name ?? "Weekly"} · ${summariseDrill(drill)}`}</AgentText>}
          />
        )}
      </PagedRows>
    </Page>
  );
}

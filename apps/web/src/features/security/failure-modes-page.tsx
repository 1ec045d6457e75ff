"use client";

import type { FailureMode } from "@remit/contracts";
import { BookOpen } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { formatDay, plural } from "../../lib/format.ts";
import { useRead } from "../../lib/queries.ts";

function ModeRow({ of }: { of: FailureMode }): ReactNode {
  return (
    <Row
      title={<OrgLink to={`security/incidents/${of.latest_incident_id}`}>{of.mode}</OrgLink>}
      badges={
        <>
          {of.open > 0 && <Badge tone="bad">{of.open} open</Badge>}
          {of.false_alarms > 0 && <Badge>{plural(of.false_alarms, "false alarm")}</Badge>}
        </>
      }
      detail={
        <>
          {of.agent ?? "The organisation"} · {plural(of.incidents, "incident")} since {formatDay(of.first_at)} · last{" "}
          <Ago at={of.last_at} />
        </>
      }
    />
  );
}

export function FailureModesPage(): ReactNode {
  return (
    <Page
      title="Failure modes"
      about="The ways in which things have gone wrong here. Each leads to its latest postmortem."
    >
      <div className="card">
        <Loaded query={useRead("listFailureModes", {})}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty icon={BookOpen} title="No failure modes yet">
                Each incident ends in a postmortem, and those that are alike are listed here together.
              </Empty>
            ) : (
              <ul className="divide-y">
                {items.map((mode) => (
                  <ModeRow key={mode.latest_incident_id} of={mode} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

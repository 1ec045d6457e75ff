"use client";

import type { Trigger } from "@remit/contracts";
import { sourceOf } from "@remit/core";
import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { CardRows } from "../../components/card-rows.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { useAll } from "../../lib/queries.ts";
import { OutcomeBadge, TriggerBadges } from "./badges.tsx";
import { Templates } from "./templates.tsx";
import { TriggerDialog } from "./trigger-dialog.tsx";

function TriggerRow({ trigger }: { trigger: Trigger }): ReactNode {
  const { name, agent, repository, last_receipt: last } = trigger;
  return (
    <Row
      title={<OrgLink to={`triggers/${name}`}>{name}</OrgLink>}
      badges={<TriggerBadges of={trigger} />}
      detail={`${sourceOf(trigger)} · ${agent}${repository ? ` on ${repository}` : ""}`}
      actions={
        <span className="flex items-center gap-2 text-xs text-muted">
          {last ? (
            <>
              <OutcomeBadge outcome={last.outcome} /> <Ago at={last.received_at} />
            </>
          ) : (
            "Nothing yet"
          )}
        </span>
      }
    />
  );
}

const EMPTY = (
  <Empty icon={Zap} title="No triggers yet">
    Start runs on a schedule, from CI, from a signed webhook or from GitHub. A template sets one up whole.
  </Empty>
);

export function TriggersPage(): ReactNode {
  const about = "Runs that start with nobody here. A trigger can only narrow what its agent may do.";
  return (
    <Page title="Triggers" about={about} actions={<TriggerDialog />}>
      <CardRows query={useAll("listTriggers", {})} empty={EMPTY}>
        {(trigger) => <TriggerRow key={trigger.id} trigger={trigger} />}
      </CardRows>
      <Templates />
    </Page>
  );
}

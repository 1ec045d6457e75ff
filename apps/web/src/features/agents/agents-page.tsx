"use client";

import type { Agent } from "@remit/contracts";
import { Bot } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { ButtonLink } from "../../components/button.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { Page } from "../../components/page.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { useAll, useOrg } from "../../lib/queries.ts";
import { AgentDialog } from "./agent-dialog.tsx";
import { HARNESS_NAMES } from "./defaults.ts";

function AgentRow({ agent: { name, version, document, team_id, managed_by } }: { agent: Agent }): ReactNode {
  return (
    <Link
      href={`/${useOrg()}/agents/${name}`}
      className="row grid items-center gap-x-4 gap-y-0.5 md:grid-cols-[minmax(0,1fr)_auto]"
    >
      <span className="min-w-0">
        <span className="flex flex-wrap items-center gap-x-2 font-medium">
          <span className="truncate">{name}</span> <Badge>v{version}</Badge> <TeamBadge id={team_id} />{" "}
          <ProductionBadge on={document.production} /> <ManagedBadge by={managed_by} />
        </span>
        <span className="block truncate text-xs text-muted">
          <AgentText>{document.description ?? ""}</AgentText>
        </span>
      </span>
      <span className="truncate text-xs text-muted">
        {HARNESS_NAMES[document.harness]} · {document.model} on {document.connection} · {document.policy} policy
      </span>
    </Link>
  );
}

export function NoAgents(): ReactNode {
  return (
    <Empty
      icon={Bot}
      title="No agents yet"
      action={<ButtonLink href={`/${useOrg()}/guide`}>Open the guide</ButtonLink>}
    >
      Add a model key, and Remit creates a working agent with it.
    </Empty>
  );
}

export function AgentsPage(): ReactNode {
  return (
    <Page
      title="Agents"
      about="An agent is a harness, a model, a policy and instructions."
      actions={
        <div className="flex flex-wrap justify-end gap-2">
          <ButtonLink href={`/${useOrg()}/skills`}>Skills</ButtonLink>
          <AgentDialog />
        </div>
      }
      fill
    >
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={useAll("listAgents", {})}>
          {(agents) =>
            agents.length === 0 ? (
              <NoAgents />
            ) : (
              <VirtualList label="Agents" items={agents} keyOf={({ id }) => id} rowHeight={56}>
                {(agent) => <AgentRow agent={agent} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

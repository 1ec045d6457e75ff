"use client";

import type { Approval } from "@remit/contracts";
import { History, Inbox } from "lucide-react";
import Link from "next/link";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { Ago, TimeLeft } from "../../components/time.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { summariseCall } from "../../lib/call-input.ts";
import { useOrg, usePaged } from "../../lib/queries.ts";

const TAB = parseAsStringLiteral(["pending", "decided"]).withDefault("pending");

const EMPTY = {
  pending: (
    <Empty icon={Inbox} title="Nothing is waiting">
      When a policy asks for a person, the call appears here. Keep this tab open and its title shows the count.
    </Empty>
  ),
  decided: (
    <Empty icon={History} title="No decisions yet">
      Approve or deny a waiting call, and it is kept here with your note.
    </Empty>
  ),
};

/** A row only opens its approval. The list changes by itself, so nothing is decided from it. */
function ApprovalRow({ approval }: { approval: Approval }): ReactNode {
  const { id, tool, input, status, run, votes, expires_at, decided_at } = approval;
  return (
    <Link
      href={`/${useOrg()}/approvals/${id}`}
      prefetch={false}
      className="row grid grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-4 gap-y-1"
    >
      <span className="truncate">
        <span className="mr-2 font-medium">
          <AgentText>{tool}</AgentText>
        </span>
        <code className="text-xs">
          <AgentText>{summariseCall(input)}</AgentText>
        </code>
      </span>
      <span className="flex justify-end">
        <StateBadge state={status} />
      </span>
      <span className="truncate text-xs text-muted">
        {run.agent} on {run.repository} · {run.started_by.name} · <AgentText>{run.task}</AgentText>
      </span>
      <span className="max-w-44 truncate text-right text-xs text-muted">
        {votes.map(({ by }) => `${by.name} · `)}
        {status === "pending" ? <TimeLeft until={expires_at} /> : <Ago at={decided_at ?? expires_at} />}
      </span>
    </Link>
  );
}

export function InboxPage(): ReactNode {
  const [status, setStatus] = useQueryState("tab", TAB);
  const approvals = usePaged("listApprovals", { status });
  return (
    <Page title="Approvals" about="Calls that a policy holds until a person decides." fill>
      <Tabs label="Approvals" tabs={{ pending: "Pending", decided: "History" }} current={status} onChange={setStatus}>
        <Loaded query={approvals}>
          {(items) =>
            items.length === 0 ? (
              EMPTY[status]
            ) : (
              <VirtualList label="Approvals" items={items} keyOf={({ id }) => id} rowHeight={62} paging={approvals}>
                {(approval) => <ApprovalRow approval={approval} />}
              </VirtualList>
            )
          }
        </Loaded>
      </Tabs>
    </Page>
  );
}

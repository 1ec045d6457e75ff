import type { Approval } from "@remit/contracts";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { type ComponentProps, type ReactNode, type Ref, useCallback, useEffect, useRef, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge, StateBadge } from "../../components/badge.tsx";
import { CallSummary } from "../../components/call-summary.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { Ago, TimeLeft } from "../../components/time.tsx";
import { stepOf, VirtualList } from "../../components/virtual-list.tsx";
import { useOrg } from "../../lib/queries.ts";

/** A row only opens its approval. The list changes by itself, so nothing is decided from it. */
function ApprovalRow({
  approval,
  reached,
  ref,
}: {
  approval: Approval;
  reached: () => unknown;
  ref?: Ref<HTMLAnchorElement>;
}): ReactNode {
  const { id, status, run, votes, terms, grant, expires_at, decided_at } = approval;
  const pending = status === "pending";
  return (
    <Link
      href={`/${useOrg()}/approvals/${id}`}
      ref={ref}
      prefetch={false}
      data-approval={id}
      // A click is about to navigate, and a change of the address would cut that short.
      onFocus={({ target }) => target.matches(":focus-visible") && reached()}
      className="row grid grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-4 gap-y-1 focus-visible:bg-accent-soft"
    >
      <span className="truncate">
        {approval.erased ? <span className="text-muted">Erased with its run</span> : <CallSummary call={approval} />}
      </span>
      <span className="flex justify-end gap-1.5">
        <ProductionBadge on={approval.production} />
        {grant && <Badge>Grant</Badge>}
        {pending && terms.quorum > 1 && (
          <Badge>
            {votes.length} of {terms.quorum}
          </Badge>
        )}
        <StateBadge state={status} />
      </span>
      <span className="truncate text-xs text-muted">
        {run.agent} on {run.repository} · {run.trigger ? `trigger ${run.trigger.name}` : run.started_by.name} ·{" "}
        <AgentText>{run.task}</AgentText>
      </span>
      <span className="max-w-44 truncate text-right text-xs text-muted">
        {votes.map(({ by }) => `${by.name} · `)}
        {pending ? <TimeLeft until={expires_at} /> : <Ago at={decided_at ?? expires_at} />}
      </span>
    </Link>
  );
}

type ListProps = { items: Approval[] } & Pick<ComponentProps<typeof VirtualList>, "paging">;

export function InboxList({ items, paging }: ListProps): ReactNode {
  const [at, setAt] = useQueryState("at");
  const [arrival] = useState(() => ({ id: at, index: items.findIndex(({ id }) => id === at) }));
  const resume = useCallback((row: HTMLAnchorElement | null) => {
    if (document.activeElement === document.body) row?.focus();
  }, []);
  const frame = useRef<HTMLDivElement>(null);

  // The list moves the focus within itself. This brings the focus to it, at the row where it last was.
  useEffect(() => {
    function enter(event: KeyboardEvent): void {
      const target = event.target as HTMLElement;
      const taken = event.key.length > 1 && target.matches("input, select");
      if (!stepOf(event) || event.defaultPrevented || taken || target.matches("select, [data-approval]")) return;
      const rows = [...(frame.current?.querySelectorAll<HTMLElement>("[data-approval]") ?? [])];
      event.preventDefault();
      (rows.find(({ dataset }) => dataset.approval === at) ?? rows[0])?.focus();
    }
    addEventListener("keydown", enter);
    return () => removeEventListener("keydown", enter);
  }, [at]);

  return (
    <div ref={frame} className="flex min-h-0 flex-1 flex-col">
      <VirtualList
        label="Approvals"
        items={items}
        keyOf={({ id }) => id}
        rowHeight={62}
        reveal={arrival.index}
        paging={paging}
      >
        {(approval) => (
          <ApprovalRow
            approval={approval}
            ref={approval.id === arrival.id ? resume : undefined}
            reached={() => setAt(approval.id)}
          />
        )}
      </VirtualList>
      <p className="border-t bg-paper px-4 py-1.5 text-xs text-muted pointer-coarse:hidden">
        <kbd>j</kbd> <kbd>k</kbd> or <kbd>↓</kbd> <kbd>↑</kbd> to move · <kbd>Enter</kbd> to open
      </p>
    </div>
  );
}

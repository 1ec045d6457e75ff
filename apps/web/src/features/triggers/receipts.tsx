import { OrgLink } from "../../components/org-link.tsx";
import { type Selectable, SelectableRow } from "../../components/selectable-row.tsx";
import { InspectorPane } from "../../components/inspector-pane.tsx";
import { type Receipt, ReceiptOutcome, type Trigger } from "@remit/contracts";
import { ArrowLeft, Inbox, MousePointerClick } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { SelectFilter } from "../../components/filters.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { formatDate, plural } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, usePaged, useRead } from "../../lib/queries.ts";
import { OutcomeBadge, OUTCOMES } from "./badges.tsx";

const OUTCOME = parseAsStringLiteral(ReceiptOutcome.options);

const headline = ({ event, subject }: Receipt): string => (subject ? `${subject} · ${event}` : event);

function ReceiptRow({ receipt, ...choice }: { receipt: Receipt } & Selectable): ReactNode {
  return (
    <SelectableRow {...choice}>
      <span className="flex items-center gap-2">
        <OutcomeBadge outcome={receipt.outcome} />
        <span className="flex-1 truncate font-medium">
          <AgentText>{headline(receipt)}</AgentText>
        </span>
        {receipt.run && <StateBadge state={receipt.run.status} />}
      </span>
      <span className="flex justify-between gap-3 text-xs text-muted">
        <span className="truncate">
          <AgentText>{receipt.reason}</AgentText>
        </span>
        <span className="shrink-0">
          <Ago at={receipt.received_at} />
        </span>
      </span>
    </SelectableRow>
  );
}

function Inspector({ name, receipt_id }: { name: string; receipt_id: string }): ReactNode {
  return (
    <Loaded query={useRead("getReceipt", { name, receipt_id }, { refetchInterval: SLOW_REFRESH_MS })}>
      {(receipt) => (
        <>
          <h2 className="text-base font-semibold wrap-anywhere">
            <AgentText>{headline(receipt)}</AgentText>
          </h2>
          <Facts
            facts={{
              Outcome: <OutcomeBadge outcome={receipt.outcome} />,
              Why: <AgentText>{receipt.reason}</AgentText>,
              Received: formatDate(receipt.received_at),
              Repeats: receipt.repeats > 0 && `${plural(receipt.repeats, "more arrival")} of it started nothing.`,
              Run: receipt.run && <OrgLink to={`runs/${receipt.run.id}`}>Open the run</OrgLink>,
            }}
          />
          <Section title="Payload" aside={receipt.payload && "Redacted"}>
            {receipt.payload ? (
              <AgentBlock>{receipt.payload}</AgentBlock>
            ) : (
              <p className="text-muted">It had none, or it is no longer kept.</p>
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}

export function Receipts({
  trigger: { name, type },
  openSetup,
}: {
  trigger: Trigger;
  openSetup: () => unknown;
}): ReactNode {
  const [outcome, setOutcome] = useQueryState("outcome", OUTCOME);
  const [chosen, choose] = useQueryState("receipt");
  const receipts = usePaged("listReceipts", { name, outcome: outcome ?? undefined });
  if (receipts.data?.length === 0 && !outcome && !chosen) {
    return (
      <Empty
        icon={Inbox}
        title="Nothing has reached it"
        action={<Button onClick={openSetup}>See how it is set up</Button>}
      >
        Each arrival will be here, with why it did or did not start a run.
        {type !== "schedule" && " One with a wrong token or signature leaves no trace."}
      </Empty>
    );
  }
  return (
    <div className="flex min-h-0 flex-1">
      <div className={`flex min-w-0 flex-1 flex-col ${chosen ? "max-lg:hidden" : ""}`}>
        <div className="flex border-b p-2">
          <SelectFilter
            label="Outcome"
            value={outcome}
            onChange={(value) => setOutcome(value ? OUTCOME.parse(value) : null)}
          >
            <option value="">Any outcome</option>
            {Object.entries(OUTCOMES).map(([value, [label]]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </SelectFilter>
        </div>
        <Loaded query={receipts}>
          {(items) =>
            items.length === 0 ? (
              <p className="p-4 text-muted">Nothing had this outcome. Choose another.</p>
            ) : (
              <VirtualList
                key={outcome}
                label="Received"
                items={items}
                keyOf={({ id }) => id}
                rowHeight={55}
                paging={receipts}
              >
                {(receipt) => (
                  <ReceiptRow receipt={receipt} selected={receipt.id === chosen} select={() => choose(receipt.id)} />
                )}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
      <InspectorPane key={chosen} open={Boolean(chosen)} className="lg:w-120">
        {chosen ? (
          <>
            <Button className="self-start lg:hidden" onClick={() => choose(null)}>
              <ArrowLeft aria-hidden /> All arrivals
            </Button>
            <Inspector name={name} receipt_id={chosen} />
          </>
        ) : (
          <Empty icon={MousePointerClick} title="Select an arrival">
            See its payload, and why it did or did not start a run.
          </Empty>
        )}
      </InspectorPane>
    </div>
  );
}

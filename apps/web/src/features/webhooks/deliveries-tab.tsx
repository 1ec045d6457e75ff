import { type Selectable, SelectableRow } from "../../components/selectable-row.tsx";
import {
  DELIVERIES_KEPT_DAYS,
  DeliveryStatus,
  subscribesTo,
  TEST_EVENT,
  type Webhook,
  WEBHOOK_EVENTS,
  type WebhookDelivery,
} from "@remit/contracts";
import { InspectorPane } from "../../components/inspector-pane.tsx";
import { ListFilter, MousePointerClick, Send } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Select } from "../../components/fields.tsx";
import { SelectFilter } from "../../components/filters.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { plural } from "../../lib/format.ts";
import { useClient, usePaged } from "../../lib/queries.ts";
import { DeliveryInspector, useSendRefusal } from "./delivery-inspector.tsx";
import { answerOf, SecondTime, StatusBadge, STATUSES } from "./parts.tsx";

const FILTERS = { status: parseAsStringLiteral(DeliveryStatus.options), type: parseAsString };
const PERIODS = [1, 6, 24, 72, 168, DELIVERIES_KEPT_DAYS * 24];

function Recover({ webhook }: { webhook: Webhook }): ReactNode {
  const client = useClient();
  const [count, setCount] = useState<number>();
  async function recover(values: FormValues): Promise<void> {
    const since = new Date(Date.now() - (values.number("hours") ?? 0) * 3_600_000).toISOString();
    setCount((await client.call("recoverDeliveries", { name: webhook.name, since })).deliveries);
  }
  return (
    <div className="ml-auto flex items-center gap-2">
      <span aria-live="polite" className="text-xs text-muted">
        {count !== undefined && (count > 0 ? `Sent ${plural(count, "event")} again` : "Nothing was missing")}
      </span>
      <FormDialog
        opener={<Button refusal={useSendRefusal(webhook)}>Recover</Button>}
        title="Recover deliveries"
        about="Each one that has failed, or is waiting for a retry, is sent again now under its own id."
        verb="Send again"
        submit={recover}
      >
        <Select label="From the last" name="hours" defaultValue={DELIVERIES_KEPT_DAYS * 24}>
          {PERIODS.map((hours) => (
            <option key={hours} value={hours}>
              {hours > 24 ? plural(hours / 24, "day") : plural(hours, "hour")}
            </option>
          ))}
        </Select>
      </FormDialog>
    </div>
  );
}

function DeliveryRow({ delivery, ...choice }: { delivery: WebhookDelivery } & Selectable): ReactNode {
  const { type, status, created_at, attempt_count: count, last_attempt: last } = delivery;
  return (
    <SelectableRow {...choice}>
      <span className="flex justify-between gap-3">
        <span className="truncate font-medium">{type}</span>
        <StatusBadge status={status} />
      </span>
      <span className="flex justify-between gap-3 text-xs text-muted">
        <span className="truncate">{last ? `${answerOf(last)} · ${plural(count, "attempt")}` : "Not sent"}</span>
        <SecondTime at={created_at} />
      </span>
    </SelectableRow>
  );
}

export function DeliveriesTab({ webhook }: { webhook: Webhook }): ReactNode {
  const [{ status, type }, choose] = useQueryStates(FILTERS);
  const [id, select] = useQueryState("delivery");
  const query = { name: webhook.name, status: status ?? undefined, type: type ?? undefined };
  const deliveries = usePaged("listDeliveries", query);
  const types = [...WEBHOOK_EVENTS.filter((one) => subscribesTo(webhook.events, one)), TEST_EVENT, type ?? []].flat();
  const behind = id === null ? "" : "max-lg:hidden";
  const nothing =
    status || type ? (
      <Empty
        icon={ListFilter}
        title="No deliveries match"
        action={<Button onClick={() => choose(null)}>Clear filters</Button>}
      >
        Deliveries are kept for {DELIVERIES_KEPT_DAYS} days.
      </Empty>
    ) : (
      <Empty icon={Send} title="No deliveries yet">
        Each event appears here as it happens. Send a test to try the receiver now.
      </Empty>
    );
  return (
    <>
      <div className={`flex flex-wrap gap-2 border-b p-2 ${behind}`}>
        <SelectFilter
          label="Status"
          value={status}
          onChange={(value) => choose({ status: DeliveryStatus.safeParse(value).data ?? null })}
        >
          <option value="">Any status</option>
          {DeliveryStatus.options.map((one) => (
            <option key={one} value={one}>
              {STATUSES[one][0]}
            </option>
          ))}
        </SelectFilter>
        <SelectFilter label="Event" value={type} onChange={(value) => choose({ type: value })}>
          <option value="">Any event</option>
          {[...new Set(types)].sort().map((one) => (
            <option key={one}>{one}</option>
          ))}
        </SelectFilter>
        <Recover webhook={webhook} />
      </div>
      <div className="flex min-h-0 flex-1">
        <div className={`flex min-w-0 flex-1 flex-col ${behind}`}>
          <Loaded query={deliveries}>
            {(items) =>
              items.length === 0 ? (
                nothing
              ) : (
                <VirtualList
                  key={`${status}/${type}`}
                  label="Deliveries"
                  items={items}
                  keyOf={(one) => one.id}
                  rowHeight={55}
                  paging={deliveries}
                >
                  {(one) => <DeliveryRow delivery={one} selected={one.id === id} select={() => select(one.id)} />}
                </VirtualList>
              )
            }
          </Loaded>
        </div>
        <InspectorPane
          key={id}
          open={id !== null}
          className={id === null && deliveries.data?.length === 0 ? "hidden!" : "lg:w-1/2"}
        >
          {id === null ? (
            <Empty icon={MousePointerClick} title="Select a delivery">
              See what was sent, and what the receiver answered to each attempt.
            </Empty>
          ) : (
            <DeliveryInspector webhook={webhook} id={id} close={() => select(null)} />
          )}
        </InspectorPane>
      </div>
    </>
  );
}

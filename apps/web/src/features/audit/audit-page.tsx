"use client";

import { type Selectable, SelectableRow } from "../../components/selectable-row.tsx";
import type { TrailEntry } from "@remit/contracts";
import { InspectorPane } from "../../components/inspector-pane.tsx";
import { Download, ListFilter, MousePointerClick } from "lucide-react";
import { parseAsInteger, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button, DownloadLink } from "../../components/button.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded, Unloaded } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { statusOf } from "../../lib/api.ts";
import { formatDate } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useClient, usePaged } from "../../lib/queries.ts";
import { trailFilterOf } from "../../lib/trail-filter.ts";
import { useDebounced } from "../../lib/use-debounced.ts";
import { LogAlarm, SignedLog } from "../evidence/signed-log.tsx";
import { CategoryBadge } from "./categories.tsx";
import { EntryInspector } from "./entry-inspector.tsx";
import { FILTERS, TrailFilters } from "./trail-filters.tsx";

const TABS = { trail: "Trail", log: "Signed log" };
const TAB = parseAsStringLiteral(["trail", "log"]).withDefault("trail");

function EntryRow({ entry, ...choice }: { entry: TrailEntry } & Selectable): ReactNode {
  const { event, category, actor, summary, reason } = entry;
  return (
    <SelectableRow {...choice}>
      <span className="flex justify-between gap-3">
        <span className="truncate font-medium">
          <AgentText>{summary}</AgentText>
        </span>
        <CategoryBadge category={category} />
      </span>
      <span className="flex justify-between gap-3 text-xs text-muted">
        <span className="truncate">
          <AgentText>{reason ? `${actor} · ${reason}` : actor}</AgentText>
        </span>
        <time dateTime={event.at} className="shrink-0 tabular-nums">
          {formatDate(event.at)}
        </time>
      </span>
    </SelectableRow>
  );
}

export function AuditPage(): ReactNode {
  const client = useClient();
  const [choices, choose] = useQueryStates(FILTERS);
  const [seq, select] = useQueryState("event", parseAsInteger);
  const [tab, setTab] = useQueryState("tab", TAB);
  const filter = trailFilterOf({ ...choices, search: useDebounced(choices.search, 250) });
  const entries = usePaged("searchTrail", filter, SLOW_REFRESH_MS);
  if (statusOf(entries.error) === 403) {
    return (
      <Page title="Audit trail">
        <Unloaded query={entries} />
      </Page>
    );
  }
  const exports = (
    <div role="group" aria-label="Export what matches" className="flex gap-2">
      <DownloadLink href={client.href("exportTrailCsv", filter)}>
        <Download aria-hidden className="max-sm:hidden" /> CSV
      </DownloadLink>
      <DownloadLink href={client.href("exportTrailLines", filter)}>
        <Download aria-hidden className="max-sm:hidden" /> JSON Lines
      </DownloadLink>
    </div>
  );
  const behind = seq === null ? "" : "max-lg:hidden";
  const trail = (
    <>
      <div className={behind}>
        <TrailFilters choices={choices} choose={choose} />
      </div>
      <div className="flex min-h-0 flex-1">
        <div className={`flex min-w-0 flex-1 flex-col ${behind}`}>
          <Loaded query={entries}>
            {(items) =>
              items.length === 0 ? (
                <Empty
                  icon={ListFilter}
                  title="No events match"
                  action={<Button onClick={() => choose(null)}>Clear filters</Button>}
                >
                  Widen the dates, or choose another kind or actor.
                </Empty>
              ) : (
                <VirtualList
                  key={JSON.stringify(filter)}
                  label="Events"
                  items={items}
                  keyOf={({ event }) => event.seq}
                  rowHeight={55}
                  paging={entries}
                >
                  {(entry) => (
                    <EntryRow entry={entry} selected={entry.event.seq === seq} select={() => select(entry.event.seq)} />
                  )}
                </VirtualList>
              )
            }
          </Loaded>
        </div>
        <InspectorPane key={seq} open={seq !== null} className="lg:w-104">
          {seq === null ? (
            <Empty icon={MousePointerClick} title="Select an event">
              Every sign-in, change, approval and refused request is here, with who did it and why.
            </Empty>
          ) : (
            <EntryInspector
              seq={seq}
              entry={entries.data?.find(({ event }) => event.seq === seq)}
              close={() => select(null)}
            />
          )}
        </InspectorPane>
      </div>
    </>
  );
  return (
    <Page title="Audit trail" actions={tab === "trail" && exports} fill>
      <LogAlarm open={tab === "trail" ? () => setTab("log") : undefined} />
      <Tabs label="Audit" tabs={TABS} current={tab} onChange={setTab}>
        {tab === "trail" ? trail : <SignedLog />}
      </Tabs>
    </Page>
  );
}

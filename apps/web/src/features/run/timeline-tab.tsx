import type { Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { SearchX } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { memo, type ReactNode, useDeferredValue, useMemo } from "react";
import { SearchFilter, SelectFilter } from "../../components/filters.tsx";
import { Empty, Loading } from "../../components/states.tsx";
import { TimelineRow } from "../../components/timeline-row.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { formatCount, formatDate, formatDuration } from "../../lib/format.ts";
import { filterRows, ROW_KINDS, type RowKind } from "../../lib/timeline-filter.ts";
import { type Inspected, isInspected, type Row } from "../../lib/timeline.ts";
import { Inspector } from "./inspector.tsx";
import { Overview } from "./overview.tsx";

interface TimelineProps {
  run: Run;
  rows: Row[];
  selected: Inspected | undefined;
  select: (seq: number | null) => unknown;
}

const FILTERS = { find: parseAsString, only: parseAsStringLiteral(Object.keys(ROW_KINDS) as RowKind[]) };
/** A timeline that fits the window needs no filter. */
const FEW_ROWS = 20;

const seqOf = ({ seq }: Row): number => seq;

interface EntryProps extends Pick<TimelineProps, "select"> {
  row: Row;
  startedAt: string;
  current: boolean;
}

const Entry = memo(function Entry({ row, startedAt, current, select }: EntryProps): ReactNode {
  return (
    <div className="grid grid-cols-[2.75rem_minmax(0,1fr)] px-2 sm:grid-cols-[3.75rem_minmax(0,1fr)] sm:pr-4">
      <time
        dateTime={row.at}
        title={formatDate(row.at)}
        className="border-r pt-2 pr-2 text-right text-[0.6875rem]/5 text-muted tabular-nums"
      >
        {formatDuration(Date.parse(row.at) - Date.parse(startedAt))}
      </time>
      {isInspected(row) ? (
        <button
          type="button"
          aria-current={current}
          onClick={() => select(row.seq)}
          className="ml-2 min-h-10 rounded-md border bg-paper px-2.5 text-left -outline-offset-1 hover:border-edge aria-[current=true]:border-accent aria-[current=true]:bg-accent-soft max-sm:my-0.5 sm:my-px sm:ml-3 sm:min-h-8.5"
        >
          <TimelineRow row={row} />
        </button>
      ) : (
        <div className="pt-2 pb-1 pl-2 sm:pl-3">
          <TimelineRow row={row} />
        </div>
      )}
    </div>
  );
});

function Rows({ run, rows, selected, select }: TimelineProps): ReactNode {
  const [{ find, only }, setFilters] = useQueryStates(FILTERS);
  const search = useDeferredValue(find ?? "");
  const shown = useMemo(() => filterRows(rows, only, search), [rows, only, search]);
  return (
    <>
      {(rows.length > FEW_ROWS || find !== null || only !== null) && (
        <div className="flex items-center gap-2 border-b px-2 py-2 sm:px-4">
          <SearchFilter label="Find a command or file" value={find} onChange={(text) => setFilters({ find: text })} />
          <SelectFilter
            label="Rows to show"
            value={only}
            onChange={(kind) => setFilters({ only: FILTERS.only.parse(kind ?? "") })}
          >
            <option value="">Everything</option>
            {Object.entries(ROW_KINDS).map(([kind, label]) => (
              <option key={kind} value={kind}>
                {label}
              </option>
            ))}
          </SelectFilter>
          {shown !== rows && (
            <span className="text-xs whitespace-nowrap text-muted tabular-nums max-sm:hidden">
              {formatCount(shown.length)} of {formatCount(rows.length)}
            </span>
          )}
        </div>
      )}
      {shown.length === 0 ? (
        <Empty icon={SearchX} title="No row matches">
          Try other words, or show everything.
        </Empty>
      ) : (
        <VirtualList
          key={`${only} ${search}`}
          label="Timeline"
          items={shown}
          keyOf={seqOf}
          rowHeight={36}
          reveal={selected && shown.indexOf(selected)}
          follow={!isFinished(run.status)}
        >
          {(row) => <Entry row={row} startedAt={run.created_at} current={row.seq === selected?.seq} select={select} />}
        </VirtualList>
      )}
    </>
  );
}

export function TimelineTab(props: TimelineProps): ReactNode {
  const { run, rows, selected, select } = props;
  if (rows.length === 0) return <Loading />;
  return (
    <div className="grid min-h-0 flex-1 grid-cols-1 grid-rows-1 lg:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
      <div className={`flex min-h-0 flex-col ${selected ? "max-lg:hidden" : ""}`}>
        <Rows {...props} />
      </div>
      <section
        key={selected?.seq}
        aria-label="Inspector"
        tabIndex={0}
        className={`space-y-5 overflow-y-auto p-4 -outline-offset-2 lg:border-l ${selected ? "" : "max-lg:hidden"}`}
      >
        {selected ? <Inspector run={run} row={selected} close={() => select(null)} /> : <Overview run={run} />}
      </section>
    </div>
  );
}

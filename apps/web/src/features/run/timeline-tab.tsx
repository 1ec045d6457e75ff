import type { Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import type { ReactNode } from "react";
import { Loading } from "../../components/states.tsx";
import { TimelineRow } from "../../components/timeline-row.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { formatDate, formatDuration } from "../../lib/format.ts";
import { type Inspected, isInspected, type Row } from "../../lib/timeline.ts";
import { Inspector } from "./inspector.tsx";
import { Overview } from "./overview.tsx";

interface TimelineProps {
  run: Run;
  rows: Row[];
  selected: Inspected | undefined;
  select: (seq: number | null) => unknown;
}

function Entry({ run, row, selected, select }: Omit<TimelineProps, "rows"> & { row: Row }): ReactNode {
  const current = row.seq === selected?.seq;
  return (
    <div className="grid grid-cols-[2.75rem_minmax(0,1fr)] px-2 sm:grid-cols-[3.75rem_minmax(0,1fr)] sm:pr-4">
      <time
        dateTime={row.at}
        title={formatDate(row.at)}
        className="border-r pt-2 pr-2 text-right text-[0.6875rem]/5 text-muted tabular-nums"
      >
        {formatDuration(Date.parse(row.at) - Date.parse(run.created_at))}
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
}

export function TimelineTab({ rows, ...props }: TimelineProps): ReactNode {
  const { run, selected, select } = props;
  if (rows.length === 0) return <Loading />;
  return (
    <div className="grid min-h-0 flex-1 grid-cols-1 grid-rows-1 lg:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
      <div className={`flex min-h-0 flex-col ${selected ? "max-lg:hidden" : ""}`}>
        <VirtualList
          label="Timeline"
          items={rows}
          keyOf={({ seq }) => seq}
          rowHeight={36}
          reveal={selected && rows.indexOf(selected)}
          follow={!isFinished(run.status)}
        >
          {(row) => <Entry row={row} {...props} />}
        </VirtualList>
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

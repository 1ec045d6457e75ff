import { sum } from "@remit/core";
import { type ReactNode, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { ceilingOf } from "../../lib/chart.ts";

export interface Series {
  name: string;
  /** The class that colours it. */
  fill: string;
  /** One figure for each day. */
  daily: number[];
  total: number;
}

interface ChartProps {
  /** What it shows, for someone who cannot see it. */
  label: string;
  days: string[];
  series: Series[];
  format: (figure: number) => string;
  limit?: { name: string; figure: number } | undefined;
}

function dayName(day: string | undefined): string {
  return new Date(`${day}T00:00Z`).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
}

function Figures({ label, days, series, format }: ChartProps): ReactNode {
  return (
    <details className="text-xs">
      <summary className="w-fit cursor-pointer py-1 text-muted hover:text-ink">Show the figures</summary>
      <div role="region" aria-label={label} tabIndex={0} className="mt-1 max-h-64 overflow-y-auto rounded-md border">
        <table className="w-full table-fixed text-right wrap-anywhere tabular-nums max-sm:text-[0.625rem] max-sm:**:[th,td]:px-0.5 **:[th,td]:px-1.5 **:[th,td]:py-1">
          <thead className="sticky top-0 bg-paper">
            <tr>
              <th className="text-left">Day</th>
              {series.map(({ name, fill }) => (
                <th key={fill} title={name} className="truncate">
                  <AgentText>{name}</AgentText>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {days
              .map((day, at) => (
                <tr key={day} className="border-t">
                  <th scope="row" className="text-left font-normal text-muted">
                    {dayName(day)}
                  </th>
                  {series.map(({ fill, daily }) => (
                    <td key={fill}>{format(daily[at] ?? 0)}</td>
                  ))}
                </tr>
              ))
              .reverse()}
          </tbody>
        </table>
      </div>
    </details>
  );
}

/** A stacked bar for each day. The legend gives the figures of the day that is pointed at, or else the period's. */
export function DayChart(props: ChartProps): ReactNode {
  const { label, days, series, format, limit } = props;
  const [pointed, point] = useState<number | null>(null);
  const totals = days.map((_, at) => sum(series.map(({ daily }) => daily[at] ?? 0)));
  const top = ceilingOf(Math.max(...totals, limit?.figure ?? 0));
  const height = (figure: number): string => `${(figure / top) * 100}%`;
  const summary = series.map(({ name, total }) => `${name}: ${format(total)}`).join(", ");
  return (
    <div className="space-y-2">
      <div
        role="img"
        aria-label={`${label}. ${summary}.`}
        className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1 pt-3 text-[0.6875rem]/none text-muted tabular-nums"
      >
        <div className="-my-1.5 flex flex-col justify-between text-right">
          {[top, top / 2, 0].map((figure) => (
            <span key={figure}>{format(figure)}</span>
          ))}
        </div>
        <div className="relative flex h-40 border-y border-b-edge" onPointerLeave={() => point(null)}>
          <div className="absolute inset-x-0 top-1/2 border-t" />
          {days.map((day, at) => (
            <div
              key={day}
              onPointerEnter={() => point(at)}
              className={`relative flex flex-1 flex-col-reverse items-center ${pointed === at ? "bg-sunken" : ""}`}
            >
              {series.map(({ fill, daily }) => {
                const figure = daily[at] ?? 0;
                const style = { height: height(figure) };
                return figure > 0 && <div key={fill} style={style} className={`min-h-px w-3/4 max-w-10 ${fill}`} />;
              })}
            </div>
          ))}
          {limit && (
            <div
              style={{ bottom: height(limit.figure) }}
              className="pointer-events-none absolute inset-x-0 border-t border-dashed border-bad"
            />
          )}
        </div>
        <div className="col-start-2 flex justify-between">
          <span>{dayName(days[0])}</span>
          {days.length > 1 && <span>{dayName(days.at(-1))}</span>}
        </div>
      </div>
      <ul className="grid grid-cols-[repeat(auto-fill,minmax(12rem,1fr))] gap-x-5 gap-y-1 text-xs">
        <li className="col-span-full font-medium text-muted">
          {pointed === null ? "In the whole period" : dayName(days[pointed])}
        </li>
        {series.map(({ name, fill, daily, total }) => (
          <li key={fill} className="flex items-center gap-1.5">
            <span className={`size-2.5 shrink-0 rounded-xs ${fill}`} />
            <span className="truncate" title={name}>
              <AgentText>{name}</AgentText>
            </span>
            <span className="font-medium tabular-nums">{format(pointed === null ? total : (daily[pointed] ?? 0))}</span>
          </li>
        ))}
        {limit && (
          <li className="flex items-center gap-1.5">
            <span className="w-2.5 shrink-0 border-t-2 border-dashed border-bad" />
            {limit.name} <span className="font-medium tabular-nums">{format(limit.figure)}</span>
          </li>
        )}
      </ul>
      <Figures {...props} />
    </div>
  );
}

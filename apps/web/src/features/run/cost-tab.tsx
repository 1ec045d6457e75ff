import type { Run, RunEvent } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { Coins } from "lucide-react";
import type { ReactNode } from "react";
import { Meter } from "../../components/meter.tsx";
import { Empty } from "../../components/states.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { formatCount, formatDuration } from "../../lib/format.ts";
import { Erased } from "../forgetting/run-keeping.tsx";

type ModelCall = Extract<RunEvent, { type: "model.replied" | "model.failed" }>;

const LIMITS = [
  ["Cost", "cost_nano_usd", formatUsd],
  ["Tokens", "tokens", formatCount],
  ["Tool calls", "tool_calls", formatCount],
  ["Working time", "wall_clock_ms", formatDuration],
] as const;

const COLUMNS = "grid grid-cols-4 gap-2 border-b px-4 py-2 text-right tabular-nums *:first:text-left sm:grid-cols-6";

function Meters({ run }: { run: Run }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-x-8 gap-y-3 border-b p-4 md:grid-cols-4">
      {LIMITS.map(([name, key, format]) => {
        const [used, limit] = [run.usage[key], run.budget[key]];
        const share = limit === null ? 0 : used / Math.max(limit, 1);
        return (
          <div key={key}>
            <dt className="eyebrow">{name}</dt>
            <dd className="tabular-nums">
              <span className="text-lg font-semibold">{format(used)}</span>{" "}
              <span className="text-xs text-muted">{limit === null ? "no limit" : `of ${format(limit)}`}</span>
              <Meter share={share} tone={share >= 0.9 ? "bad" : "accent"} />
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function Tokens({ name, count, wide }: { name: string; count: number; wide?: boolean }): ReactNode {
  return (
    <span className={wide ? "max-sm:hidden" : ""}>
      {formatCount(count)} <span className="sr-only">{name}</span>
    </span>
  );
}

function CallCost({ call: { type, payload }, number }: { call: ModelCall; number: number }): ReactNode {
  const { usage } = payload;
  return (
    <div className={COLUMNS}>
      <span>
        {number} {type === "model.failed" && <span className="text-xs text-bad">failed </span>}
        {payload.sub_agent !== null && <span className="text-xs text-muted">sub-agent</span>}
      </span>
      {usage ? (
        <>
          <Tokens name="input tokens" count={usage.input} />
          <Tokens name="read from the cache" count={usage.cache_read} wide />
          <Tokens name="written to the cache" count={usage.cache_write + usage.cache_write_1h} wide />
          <Tokens name="output tokens" count={usage.output} />
        </>
      ) : (
        <span className="col-span-2 text-muted sm:col-span-4">No usage reported, so its reservation counts</span>
      )}
      <span className="font-medium">{formatUsd(payload.cost_nano_usd)}</span>
    </div>
  );
}

export function CostTab({ run, events }: { run: Run; events: RunEvent[] }): ReactNode {
  const calls = events.filter((event) => event.type === "model.replied" || event.type === "model.failed");
  return (
    <>
      <Meters run={run} />
      {run.erased ? (
        <Erased erasure={run.erased} />
      ) : calls.length === 0 ? (
        <Empty icon={Coins} title="No model calls">
          Each call to the model is listed here with its tokens and cost.
        </Empty>
      ) : (
        <>
          <div aria-hidden className={`eyebrow bg-paper ${COLUMNS}`}>
            <span>Call</span>
            <span>Input</span>
            <span className="max-sm:hidden">Cache read</span>
            <span className="max-sm:hidden">Cache write</span>
            <span>Output</span>
            <span>Cost</span>
          </div>
          <VirtualList label="Model calls" items={calls} rowHeight={36}>
            {(call, index) => <CallCost call={call} number={index + 1} />}
          </VirtualList>
        </>
      )}
    </>
  );
}

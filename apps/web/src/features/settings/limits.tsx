import type { ReactNode } from "react";
import { Meter } from "../../components/meter.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { formatCount } from "../../lib/format.ts";
import { useRead } from "../../lib/queries.ts";

const MB = 1024 * 1024;

interface LimitProps {
  name: string;
  used?: number;
  limit: number | null;
  note?: string | false;
}

function Limit({ name, used, limit, note }: LimitProps): ReactNode {
  const most = limit === null ? "No limit" : formatCount(limit);
  const share = used === undefined || limit === null ? null : used / Math.max(limit, 1);
  return (
    <div>
      <dt className="eyebrow">{name}</dt>
      <dd>
        <span className="text-lg font-semibold tabular-nums">{used === undefined ? most : formatCount(used)}</span>{" "}
        <span className="text-muted">
          {used !== undefined && (limit === null ? "in use, with no limit" : `of ${most}`)}
          {note && `, ${note}`}
        </span>
        {share !== null && <Meter share={share} tone={share >= 0.9 ? "wait" : "accent"} />}
      </dd>
    </div>
  );
}

export function Limits(): ReactNode {
  return (
    <Panel title="Limits" about="The operator of this install sets them.">
      <Loaded query={useRead("getLimits", {})}>
        {({ limits, live_runs, queued_runs, storage_bytes }) => (
          <dl className="grid gap-x-8 gap-y-3 sm:grid-cols-3">
            <Limit
              name="Runs at once"
              used={live_runs}
              limit={limits.concurrent_runs}
              note={queued_runs > 0 && `${formatCount(queued_runs)} queued`}
            />
            <Limit name="Storage in MB" used={Math.ceil(storage_bytes / MB)} limit={limits.storage_mb} />
            <Limit name="Requests a minute" limit={limits.requests_per_minute} />
          </dl>
        )}
      </Loaded>
    </Panel>
  );
}

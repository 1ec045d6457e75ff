import type { Overview } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { labelOf } from "../../components/badge.tsx";
import { Panel, Rows } from "../../components/panel.tsx";
import { formatCount } from "../../lib/format.ts";
import { useOrg } from "../../lib/queries.ts";
import { RunRow } from "../runs/run-row.tsx";

const STATUSES = ["running", "awaiting_approval", "preparing", "queued"] as const;

export function LiveRuns({ live }: { live: Overview["live"] }): ReactNode {
  const org = useOrg();
  const counts = STATUSES.filter((status) => live[status] > 0).map((status) => (
    <Link key={status} href={`/${org}/runs?status=${status}`} prefetch={false} className="link py-1 text-xs">
      {formatCount(live[status])} {labelOf(status).toLowerCase()}
    </Link>
  ));
  return (
    <Panel title="Live now" actions={counts.length > 0 && <div className="-my-1 flex flex-wrap gap-x-3">{counts}</div>}>
      <Rows empty="No agent is at work.">
        {live.newest.map((run) => (
          <li key={run.id} className="*:border-b-0">
            <RunRow run={run} />
          </li>
        ))}
      </Rows>
    </Panel>
  );
}

import { DETECTORS, type Run, shortId } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { useOrg, useRead } from "../../lib/queries.ts";

/** Leads from a run that has ended to its incidents. */
export function RunIncidents({ run }: { run: Run }): ReactNode {
  const org = useOrg();
  const { data } = useRead("listIncidents", { run_id: run.id }, { enabled: run.finished_at !== null });
  return data?.items.map(({ id, detector, status }) => (
    <Link key={id} href={`/${org}/security/incidents/${id}`} prefetch={false} title={DETECTORS[detector].title}>
      <Badge tone={status === "open" ? "bad" : "plain"}>
        <span className="underline underline-offset-2">Incident {shortId(id)}</span>
      </Badge>
    </Link>
  ));
}

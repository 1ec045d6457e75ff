import { type IncidentSummary, shortId } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { useOrg } from "../../lib/queries.ts";

/** `to` is below the organisation. */
export function OrgLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Link href={`/${useOrg()}/${to}`} prefetch={false} className="link">
      {children}
    </Link>
  );
}

export function RunLink({ id }: { id: string }): ReactNode {
  return <OrgLink to={`runs/${id}`}>Run {shortId(id)}</OrgLink>;
}

export function IncidentBadges({ of: { resolution, pausing, outside } }: { of: IncidentSummary }): ReactNode {
  return (
    <>
      {!resolution && <Badge tone="bad">Open</Badge>}
      {resolution === "confirmed" && <Badge tone="good">Resolved</Badge>}
      {resolution === "false_alarm" && <Badge>False alarm</Badge>}
      {pausing && <Badge tone="wait">Agent paused</Badge>}
      {outside && <Badge>Outside input</Badge>}
    </>
  );
}

import type { IncidentSummary } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";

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

import type { DrillStatus } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../components/badge.tsx";

const LOOKS: Record<DrillStatus, [string, Tone]> = {
  running: ["Running", "accent"],
  passed: ["Passed", "good"],
  failed: ["Failed", "bad"],
  inconclusive: ["Inconclusive", "wait"],
};

export function DrillBadge({ status }: { status: DrillStatus }): ReactNode {
  const [label, tone] = LOOKS[status];
  return <Badge tone={tone}>{label}</Badge>;
}

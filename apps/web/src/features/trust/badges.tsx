import type { Manifest, ManifestStatus } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../components/badge.tsx";

export const STATUSES: Record<ManifestStatus, [string, Tone]> = {
  pending: ["Needs review", "wait"],
  approved: ["Approved", "good"],
  rejected: ["Rejected", "bad"],
};

export function ManifestBadges({ of: { status, executes } }: { of: Manifest }): ReactNode {
  const [label, tone] = STATUSES[status];
  return (
    <>
      <Badge tone={tone}>{label}</Badge> {executes && <Badge>Executes code</Badge>}
    </>
  );
}

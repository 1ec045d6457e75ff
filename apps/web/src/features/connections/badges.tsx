import { type Connection, STALE_AFTER_DAYS } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { SharedBadge } from "../../components/share-dialog.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";

export function ConnectionBadges({ of }: { of: Connection }): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-center gap-2">
      <Badge>{of.type}</Badge>
      {of.person ? <Badge tone="accent">Personal</Badge> : <TeamBadge id={of.team_id} />}
      {of.status === "revoked" && <Badge tone="bad">Revoked</Badge>}
      {of.status === "needs_authorisation" && <Badge tone="wait">Not authorised</Badge>}
      {of.stale && <Badge tone="wait">Over {STALE_AFTER_DAYS} days old</Badge>}
      {of.tools?.changed && <Badge tone="wait">Tools changed</Badge>}
      {of.untrusted && <Badge>Untrusted</Badge>}
      <ProductionBadge on={of.production} />
      <SharedBadge of={of} />
      <ManagedBadge by={of.managed_by} />
    </span>
  );
}

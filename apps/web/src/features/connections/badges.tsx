import { type Connection, STALE_AFTER_DAYS } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { SharedBadge } from "../../components/share-dialog.tsx";
import { useTeamName } from "../../lib/teams.ts";

export function ConnectionBadges({ of }: { of: Connection }): ReactNode {
  const team = useTeamName(of.team_id);
  return (
    <span className="inline-flex flex-wrap items-center gap-2">
      <Badge>{of.type}</Badge>
      {of.person ? <Badge tone="accent">Personal</Badge> : team && <Badge tone="accent">{team}</Badge>}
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

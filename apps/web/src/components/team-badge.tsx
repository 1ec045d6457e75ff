import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { useTeamName } from "../lib/teams.ts";
import { Badge } from "./badge.tsx";

/** It says that it names a team, since the first one is called Default. */
export function TeamBadge({ id }: { id: string | null }): ReactNode {
  const name = useTeamName(id);
  return (
    name && (
      <Badge tone="accent">
        <Users aria-hidden className="size-3 shrink-0" strokeWidth={2.5} />
        {/\bteam\b/i.test(name) ? name : `${name} team`}
      </Badge>
    )
  );
}

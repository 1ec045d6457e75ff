import type { Connection } from "@remit/contracts";
import { useRefusal } from "../../lib/viewer.ts";

/** Why the viewer may not change, test or authorise the connection, or null if they may. */
export function useChangeRefusal({ person, team_id, can_change }: Connection): string | null {
  const lack = useRefusal(person ? "runs:create" : "connections:write", person ? undefined : team_id);
  return lack ?? (can_change ? null : `It is the personal connection of ${person?.name}.`);
}

/** The same for trying it, which a revoked connection allows nobody. */
export function useTryRefusal(connection: Connection): string | null {
  return useChangeRefusal(connection) ?? (connection.status === "revoked" ? "It has been revoked." : null);
}

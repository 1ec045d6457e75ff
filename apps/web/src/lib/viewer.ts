import { type Actor, type Permission, Role, ROLE_PERMISSIONS, type Viewer } from "@remit/contracts";
import { can } from "@remit/core";
import { createContext, use } from "react";
import { useAll } from "./queries.ts";

export const ViewerContext = createContext<Viewer | null>(null);

/** How many approvals wait, as it is shown: empty for none. */
export const WaitingContext = createContext("");

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("This page is outside an organisation.");
  return viewer;
}

/** Why the viewer may not do something, or null if they may. */
export function useRefusal(permission: Permission, teamId?: string): string | null {
  const { member, teams } = useViewer();
  if (can(member.grants, permission, teamId)) return null;
  const roles = Role.options.filter((role) => ROLE_PERMISSIONS[role].includes(permission));
  const team = teams.length > 1 && teams.find(({ id }) => id === teamId);
  const where = team ? ` on the team ${team.name}` : "";
  return `You need the ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(roles)} role${where}.`;
}

/** Null until there is a second team. */
export function useTeamName(teamId: string): string | null {
  const { teams } = useViewer();
  return teams.length > 1 ? (teams.find(({ id }) => id === teamId)?.name ?? null) : null;
}

export function useActorName(actor: Actor): string {
  const members = useAll("listMembers", {}).data;
  if (actor.kind === "system" || actor.kind === "run") return "Remit";
  const name = members?.find(({ id }) => id === (actor.on_behalf_of ?? actor.id))?.name ?? "a member";
  return actor.kind === "token" ? `${name}, with an API token` : name;
}

import { type Grant, type Permission, PERMISSION_SCOPE, ROLE_PERMISSIONS } from "@remit/contracts";

/** The teams on which the grants give a permission, or "all" when it is held on the organisation. */
export function teamsWith(grants: readonly Grant[], permission: Permission): "all" | string[] {
  const giving = grants.filter((grant) => ROLE_PERMISSIONS[grant.role].includes(permission));
  if (giving.some((grant) => grant.team_id === null)) return "all";
  return PERMISSION_SCOPE[permission] === "org" ? [] : giving.flatMap((grant) => grant.team_id ?? []);
}

/** Whether the grants give a permission on a team or, when none is named, on any. */
export function can(grants: readonly Grant[], permission: Permission, teamId?: string): boolean {
  const teams = teamsWith(grants, permission);
  return teams === "all" || (teamId === undefined ? teams.length > 0 : teams.includes(teamId));
}

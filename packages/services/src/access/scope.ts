import { type Permission, PERMISSION_SCOPE, RemitError, Role, ROLE_PERMISSIONS } from "@remit/contracts";
import { can, teamsWith } from "@remit/core";
import { type AnyColumn, arrayContains, arrayOverlaps, eq, inArray, or, type SQL, type SQLWrapper } from "drizzle-orm";
import type { Caller } from "./caller.ts";

/** Refuses a caller who lacks the permission on the team or, when none is named, on every team. */
export function authorise({ grants }: Caller, permission: Permission, teamId?: string): void {
  if (can(grants, permission, teamId)) return;
  const roles = Role.options.filter((role) => ROLE_PERMISSIONS[role].includes(permission)).join(", ");
  const where = PERMISSION_SCOPE[permission] === "org" ? " on the organisation" : teamId ? " on its team" : "";
  throw new RemitError("forbidden", `This needs ${permission}${where}. Ask an admin for one of the roles ${roles}.`);
}

/** `what` completes "A token cannot". */
export function requirePerson({ actor }: Caller, what: string): void {
  if (actor.kind !== "member")
    throw new RemitError("forbidden", `A token cannot ${what}. Sign in to the dashboard for that.`);
}

/** For a judgement that a person must answer for. Their own token will do. `what` completes "A service token cannot". */
export function refuseService({ member }: Caller, what: string): void {
  if (member.account === "service") throw new RemitError("forbidden", `A service token cannot ${what}. A person must.`);
}

/** A condition for the rows of a team that gives the caller a permission, or shared with one. Any other reads as missing. */
export function visible(
  { grants }: Caller,
  permission: Permission,
  teamId: SQLWrapper,
  sharedWith?: AnyColumn,
): SQL | undefined {
  const teams = teamsWith(grants, permission);
  if (teams === "all") return undefined;
  return or(inArray(teamId, teams), sharedWith && teams.length > 0 ? arrayOverlaps(sharedWith, teams) : undefined);
}

/** A condition for the rows that a team's agents may use. */
export function usableBy(teamId: string, table: { teamId: AnyColumn; sharedWith: AnyColumn }): SQL | undefined {
  return or(eq(table.teamId, teamId), arrayContains(table.sharedWith, [teamId]));
}

export function found<Row>(rows: readonly Row[], what: string): Row {
  const [row] = rows;
  if (row === undefined) throw new RemitError("not_found", `There is no ${what}.`);
  return row;
}

/** For a row that a constraint or this same transaction guarantees. */
export function only<Row>(rows: readonly Row[]): Row {
  const [row] = rows;
  if (row === undefined) throw new Error("A row that must exist is missing.");
  return row;
}

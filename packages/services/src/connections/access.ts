import { RemitError } from "@remit/contracts";
import { can } from "@remit/core";
import { connections } from "@remit/db";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { bearsOnProduction, requireSecondFactor } from "../access/production.ts";
import { authorise, found, visible } from "../access/scope.ts";
import type { Context } from "../operation/define.ts";
import type { ConnectionRow } from "./read.ts";

/** A personal connection is seen by its person, and by those who could revoke it. */
export function readableConnections(caller: Caller): SQL | undefined {
  const ofTeam = visible(caller, "connections:read", connections.teamId, connections.sharedWith);
  return or(
    and(isNull(connections.memberId), ofTeam),
    eq(connections.memberId, caller.member.id),
    visible(caller, "connections:write", connections.teamId) ?? sql`true`,
  );
}

/** Locks a connection even if it is archived, since live runs go on using one. */
export async function revocableConnection({ db, caller }: Context, name: string): Promise<ConnectionRow> {
  const where = and(eq(connections.name, name), readableConnections(caller));
  return found(await db.select().from(connections).where(where).for("no key update"), `connection ${name}`);
}

/** With `lock`, whoever else would change it waits. */
export async function readableConnection(
  { db, caller }: Pick<Context, "db" | "caller">,
  name: string,
  lock = false,
): Promise<ConnectionRow> {
  const where = and(eq(connections.name, name), isNull(connections.archivedAt), readableConnections(caller));
  const query = db.select().from(connections).where(where);
  return found(await (lock ? query.for("no key update") : query), `connection ${name}`);
}

export function mayChange({ grants, member }: Caller, { memberId, teamId }: ConnectionRow): boolean {
  return memberId ? memberId === member.id && can(grants, "runs:create") : can(grants, "connections:write", teamId);
}

/** Nobody but its person changes or uses a personal connection, or an admin could act as them. */
export function authoriseChange(caller: Caller, { name, memberId, teamId }: ConnectionRow): void {
  if (memberId === null) authorise(caller, "connections:write", teamId);
  else if (memberId === caller.member.id) authorise(caller, "runs:create");
  else
    throw new RemitError("forbidden", `The connection ${name} is another person's own. An admin can only revoke it.`);
}

/** Locks a connection for a change that gives runs more. `doing` begins a sentence, as in "Authorising". */
export async function changeableConnection(context: Context, name: string, doing: string): Promise<ConnectionRow> {
  const row = await readableConnection(context, name, true);
  authoriseChange(context.caller, row);
  if (await bearsOnProduction(context.db, "Connection", name)) {
    requireSecondFactor(context.caller, `${doing} ${name}, which production uses,`);
  }
  return row;
}

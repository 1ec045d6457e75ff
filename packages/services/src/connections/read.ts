import { type Connection, routes, STALE_AFTER_DAYS } from "@remit/contracts";
import { connections, members } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { found } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";
import { mayChange, readableConnections } from "./access.ts";

export type ConnectionRow = typeof connections.$inferSelect;

function statusOf({ revokedAt, settings, authorisedAt }: ConnectionRow): Connection["status"] {
  if (revokedAt) return "revoked";
  return settings.auth === "oauth" && !authorisedAt ? "needs_authorisation" : "ready";
}

export function isStale(row: ConnectionRow): boolean {
  const isOld = Date.now() - row.secretSetAt.getTime() > STALE_AFTER_DAYS * 86_400_000;
  return isOld && statusOf(row) === "ready" && row.settings.auth !== "none";
}

function view(caller: Caller, row: ConnectionRow, person: Connection["person"]): Connection {
  const { id, name, type, settings, models, production, secretSetAt, tools } = row;
  const status = statusOf(row);
  return {
    id,
    name,
    team_id: row.teamId,
    person,
    type,
    base_url: row.baseUrl,
    settings,
    header_names: row.headerNames,
    models,
    secret_set_at: secretSetAt.toISOString(),
    stale: isStale(row),
    status,
    tools: tools && { count: tools.tools.length, changed: row.pendingTools !== null },
    last_test: row.lastTest,
    can_change: mayChange(caller, row),
    production,
    untrusted: row.untrusted,
    read_only_tools: row.readOnlyTools,
    shared_with: row.sharedWith,
    managed_by: row.managedBy,
  };
}

async function findConnections(
  { db, caller }: Context,
  where: SQL | undefined,
  order: SQL[] = [],
  limit = 1,
): Promise<Connection[]> {
  const rows = await db
    .select({ row: connections, person: PERSON })
    .from(connections)
    .leftJoin(members, eq(members.id, connections.memberId))
    .where(and(readableConnections(caller), where))
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ row, person }) => view(caller, row, person));
}

export const listConnections = defineOperation({
  ...routes.listConnections,
  async handle(context, query) {
    const paging = alphabetical(query, connections.name);
    const where = and(isNull(connections.archivedAt), paging.after);
    return paging.page(await findConnections(context, where, paging.order, paging.limit), ({ name }) => name);
  },
});

export async function viewConnection(context: Context, name: string): Promise<Connection> {
  const where = and(isNull(connections.archivedAt), eq(connections.name, name));
  return found(await findConnections(context, where), `connection ${name}`);
}

export async function viewEvenIfArchived(context: Context, { id, name }: ConnectionRow): Promise<Connection> {
  return found(await findConnections(context, eq(connections.id, id)), `connection ${name}`);
}

export const getConnection = defineOperation({
  ...routes.getConnection,
  handle: (context, { name }) => viewConnection(context, name),
});

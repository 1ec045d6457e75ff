import { DRILL_STAND_IN, type Origin, type Permission, type ResourceKind } from "@remit/contracts";
import { can } from "@remit/core";
import { agents, connections, policies, repositories, skills, type TenantDb, triggers, webhooks } from "@remit/db";
import { and, ne, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { visible } from "../access/scope.ts";
import { readableConnections } from "../connections/access.ts";

interface Kind {
  table:
    | typeof agents
    | typeof connections
    | typeof policies
    | typeof repositories
    | typeof skills
    | typeof triggers
    | typeof webhooks;
  read: Permission;
  write: Permission;
}

export const KINDS: Record<ResourceKind, Kind> = {
  Connection: { table: connections, read: "connections:read", write: "connections:write" },
  Policy: { table: policies, read: "policies:read", write: "policies:write" },
  Repository: { table: repositories, read: "repositories:read", write: "repositories:write" },
  Skill: { table: skills, read: "agents:read", write: "agents:write" },
  Agent: { table: agents, read: "agents:read", write: "agents:write" },
  Trigger: { table: triggers, read: "triggers:read", write: "triggers:write" },
  Webhook: { table: webhooks, read: "webhooks:manage", write: "webhooks:manage" },
};

/** What every kind of resource has. */
export interface Head {
  kind: ResourceKind;
  id: string;
  name: string;
  /** Null for a policy or a webhook, which belong to the organisation. */
  teamId: string | null;
  version: number | null;
  managedBy: Origin | null;
  archivedAt: Date | null;
}

export function readableOf(caller: Caller, kind: ResourceKind): SQL | undefined {
  if (kind === "Connection") return readableConnections(caller);
  const { table, read } = KINDS[kind];
  if (kind === "Webhook") return can(caller.grants, read) ? undefined : sql`false`;
  return "teamId" in table
    ? visible(caller, read, table.teamId, "sharedWith" in table ? table.sharedWith : undefined)
    : undefined;
}

export async function findHeads(
  db: TenantDb,
  kind: ResourceKind,
  where: SQL | undefined,
  { order = [sql`${KINDS[kind].table.name}`], limit = 2 ** 31 - 1 }: { order?: SQL[]; limit?: number } = {},
): Promise<Head[]> {
  const { table } = KINDS[kind];
  const { id, name, managedBy, archivedAt } = table;
  const teamId = sql<string | null>`${"teamId" in table ? table.teamId : sql`null`}`;
  const version = sql<number | null>`${"version" in table ? table.version : sql`null`}`;
  const rows = await db
    .select({ id, name, teamId, version, managedBy, archivedAt })
    .from(table)
    .where(and(where, ne(id, DRILL_STAND_IN.id)))
    .orderBy(...order)
    .limit(limit);
  return rows.map((row) => ({ kind, ...row }));
}

export async function findHead(db: TenantDb, kind: ResourceKind, name: string): Promise<Head | undefined> {
  return (await findHeads(db, kind, sql`${KINDS[kind].table.name} = ${name}`))[0];
}

export async function updateHead(
  db: TenantDb,
  { kind, name }: Pick<Head, "kind" | "name">,
  changes: Partial<Pick<Head, "managedBy" | "archivedAt">>,
): Promise<void> {
  const { table } = KINDS[kind];
  await db
    .update(table)
    .set(changes)
    .where(sql`${table.name} = ${name}`);
}

import type { OrgEvent, ReviewReport, ReviewSummary } from "@remit/contracts";
import {
  connections,
  customRoles,
  drills,
  events,
  logStates,
  manifests,
  members,
  repositories,
  type TenantDb,
} from "@remit/db";
import { and, type AnyColumn, count, eq, gte, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { isStale } from "../connections/read.ts";
import { identityOf, type Platform } from "../platform/platform.ts";
import { CATEGORIES } from "../trail/categories.ts";
import { accessNow, dayOf } from "./access.ts";

/** Those of the organisation's people who have a second factor. Only web can ask, and it serves every operation. */
export async function securedUsers(platform: Platform, { tenant }: Caller): Promise<ReadonlySet<string>> {
  const rows = await platform.database.withTenant(tenant, (db) => db.select({ id: members.userId }).from(members));
  const ids = rows.flatMap(({ id }) => id ?? []);
  return identityOf(platform).withSecondFactor(ids, tenant.orgId);
}

async function staleConnections(db: TenantDb): Promise<ReviewReport["stale_connections"]> {
  const rows = await db.select().from(connections).where(isNull(connections.archivedAt)).orderBy(connections.name);
  return rows.filter(isStale).map(({ name, type, secretSetAt }) => ({ name, type, secret_set: dayOf(secretSetAt) }));
}

async function configurations(db: TenantDb): Promise<ReviewReport["configurations"]> {
  const { digest, executes, decidedAt, createdAt } = manifests;
  const rows = await db
    .select({ repository: repositories.name, digest, executes, approved_by: members.email, decidedAt, createdAt })
    .from(manifests)
    .innerJoin(repositories, eq(repositories.id, manifests.repositoryId))
    .innerJoin(members, eq(members.id, manifests.decidedBy))
    .where(and(eq(manifests.status, "approved"), sql`${manifests.url} = coalesce(${repositories.url}, '')`))
    .orderBy(repositories.name, digest);
  return rows.map(({ decidedAt: at, createdAt: found, ...row }) => ({ ...row, on: dayOf(at ?? found) }));
}

export async function compileReport(
  db: TenantDb,
  { id, from, to }: ReviewSummary,
  secured: ReadonlySet<string>,
): Promise<ReviewReport> {
  const within = (at: AnyColumn): SQL | undefined => and(gte(at, new Date(from)), lt(at, new Date(to)));
  const trail = await db
    .select({ type: events.type, count: count() })
    .from(events)
    .where(and(eq(events.stream, db.orgId), within(events.at)))
    .groupBy(events.type)
    .orderBy(events.type);
  const check = (await db.select().from(logStates))[0]?.selfCheck;
  return {
    v: 1,
    review_id: id,
    from,
    to,
    ...(await accessNow(db, secured)),
    custom_roles: await db
      .select({ name: customRoles.name, permissions: customRoles.permissions })
      .from(customRoles)
      .orderBy(customRoles.name),
    stale_connections: await staleConnections(db),
    configurations: await configurations(db),
    trail: trail.map((row) => ({ category: CATEGORIES[row.type as OrgEvent["type"]] ?? "change", ...row })),
    drills: await db
      .select({ status: drills.status, count: count() })
      .from(drills)
      .where(within(drills.finishedAt))
      .groupBy(drills.status)
      .orderBy(drills.status),
    ledger_check: check ? { on: dayOf(new Date(check.at)), faults: check.faults.length } : null,
  };
}

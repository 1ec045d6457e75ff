import type { ResourceKind } from "@remit/contracts";
import { type TenantDb, triggers } from "@remit/db";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { found, only, visible } from "../access/scope.ts";
import type { Context } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";

export type TriggerRow = typeof triggers.$inferSelect;

export function settingOf(key: "agent" | "repository" | "connection"): SQL {
  return sql`${triggers.settings} ->> ${key}::text`;
}

export function readableTriggers({ caller }: Pick<Context, "caller">): SQL | undefined {
  const within = caller.triggerId
    ? eq(triggers.id, caller.triggerId)
    : visible(caller, "triggers:read", triggers.teamId);
  return and(within, isNull(triggers.archivedAt));
}

export async function readableTrigger(context: Pick<Context, "db" | "caller">, name: string): Promise<TriggerRow> {
  const where = and(eq(triggers.name, name), readableTriggers(context));
  return found(await context.db.select().from(triggers).where(where), `trigger ${name}`);
}

/**
 * A trigger handles one arrival at a time. This is no lock on its row, because a removal holds the owner and then
 * changes that row, while an arrival comes to the owner last.
 */
export async function lockTrigger(db: TenantDb, id: string): Promise<TriggerRow> {
  await takeTurn(db, `trigger/${id}`);
  return only(await db.select().from(triggers).where(eq(triggers.id, id)));
}

export async function updateTrigger(db: TenantDb, row: TriggerRow, changes: Partial<TriggerRow>): Promise<void> {
  await db.update(triggers).set(changes).where(eq(triggers.id, row.id));
  Object.assign(row, changes);
}

const KEYS: Partial<Record<ResourceKind, Parameters<typeof settingOf>[0]>> = {
  Agent: "agent",
  Repository: "repository",
  Connection: "connection",
};

export async function triggerNaming(db: TenantDb, kind: ResourceKind, name: string): Promise<TriggerRow | undefined> {
  const key = KEYS[kind];
  if (!key) return undefined;
  return (
    await db
      .select()
      .from(triggers)
      .where(and(eq(settingOf(key), name), isNull(triggers.archivedAt)))
      .limit(1)
  )[0];
}

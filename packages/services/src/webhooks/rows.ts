import { NOW } from "../operation/clock.ts";
import { deliveries, type TenantDb, webhooks } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { found } from "../access/scope.ts";

export type WebhookRow = typeof webhooks.$inferSelect;
export type DeliveryRow = typeof deliveries.$inferSelect;

export const WEBHOOKS_TOPIC = "webhooks";

export function named(name: string): SQL | undefined {
  return and(eq(webhooks.name, name), isNull(webhooks.archivedAt));
}

export async function webhookNamed(db: TenantDb, name: string): Promise<WebhookRow> {
  return found(await db.select().from(webhooks).where(named(name)), `webhook ${name}`);
}

/** Taken before any of its deliveries. It does not hold up the transactions that add to them. */
export async function lockWebhook(db: TenantDb, name: string): Promise<WebhookRow> {
  return found(await db.select().from(webhooks).where(named(name)).for("no key update"), `webhook ${name}`);
}

/** Makes deliveries due now, with their whole retry schedule before them, and says how many. */
export async function requeue(db: TenantDb, { id }: WebhookRow, which: SQL | undefined): Promise<number> {
  await db.update(webhooks).set({ restUntil: null }).where(eq(webhooks.id, id));
  const { count } = await db
    .update(deliveries)
    .set({ status: "pending", failures: 0, queuedAt: NOW, dueAt: NOW, leaseId: null })
    .where(and(eq(deliveries.webhookId, id), which));
  return count;
}

export const IS_PENDING = eq(deliveries.status, "pending");

/** Gives up what is waiting, which can then be recovered, and says how many. */
export async function skipWaiting(db: TenantDb, { id }: WebhookRow): Promise<number> {
  const { count } = await db
    .update(deliveries)
    .set({ status: "failed", dueAt: null, leaseId: null })
    .where(and(eq(deliveries.webhookId, id), IS_PENDING));
  return count;
}

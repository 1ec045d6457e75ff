import { type DeliveryAttempt, type DeliveryDetail, routes, type WebhookDelivery } from "@remit/contracts";
import { deliveries, deliveryAttempts, type TenantDb } from "@remit/db";
import { and, desc, eq, inArray, lte, sql } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { mapPage, newestFirst } from "../operation/paging.ts";
import { isTaken } from "./post.ts";
import { type DeliveryRow, webhookNamed, type WebhookRow } from "./rows.ts";

const MOST_ATTEMPTS_SHOWN = 100;

type Tried = Map<string, { total: number; attempt: DeliveryAttempt }[]>;

async function newestAttempts(db: TenantDb, rows: readonly DeliveryRow[], most: number): Promise<Tried> {
  const { deliveryId, at, durationMs, httpStatus, detail } = deliveryAttempts;
  const total = sql<number>`(count(*) over (partition by ${deliveryId}))::int`.as("total");
  const place = sql<number>`row_number() over (partition by ${deliveryId} order by ${at} desc)`.as("place");
  const ids = rows.map(({ id }) => id);
  const ranked = db
    .select({ deliveryId, at, durationMs, httpStatus, detail, total, place })
    .from(deliveryAttempts)
    .where(inArray(deliveryId, ids))
    .as("ranked");
  const newest = await db.select().from(ranked).where(lte(ranked.place, most)).orderBy(desc(ranked.at));
  const views = newest.map((row) => ({
    id: row.deliveryId,
    total: row.total,
    attempt: {
      at: row.at.toISOString(),
      duration_ms: row.durationMs,
      ok: isTaken(row),
      http_status: row.httpStatus,
      detail: row.detail,
    },
  }));
  return Map.groupBy(views, ({ id }) => id);
}

function view({ stoppedAt, restUntil }: WebhookRow, row: DeliveryRow, tried: Tried): WebhookDelivery {
  const [last] = tried.get(row.id) ?? [];
  // While a worker holds it, `dueAt` is only the end of the lease.
  const next = row.leaseId ? row.takenAt : row.dueAt && new Date(Math.max(+row.dueAt, +(restUntil ?? 0)));
  return {
    id: row.id,
    type: row.type,
    status: row.status,
    created_at: row.createdAt.toISOString(),
    next_attempt_at: next && !stoppedAt ? next.toISOString() : null,
    attempt_count: last?.total ?? 0,
    last_attempt: last?.attempt ?? null,
  };
}

export async function viewDelivery(db: TenantDb, name: string, id: string): Promise<DeliveryDetail> {
  const webhook = await webhookNamed(db, name);
  const own = and(eq(deliveries.webhookId, webhook.id), eq(deliveries.id, id));
  const row = found(await db.select().from(deliveries).where(own), "such delivery");
  const tried = await newestAttempts(db, [row], MOST_ATTEMPTS_SHOWN);
  return { ...view(webhook, row, tried), body: row.body, attempts: (tried.get(id) ?? []).map((one) => one.attempt) };
}

export const getDelivery = defineOperation({
  ...routes.getDelivery,
  handle: ({ db }, { name, delivery_id }) => viewDelivery(db, name, delivery_id),
});

export const listDeliveries = defineOperation({
  ...routes.listDeliveries,
  async handle({ db }, { name, status, type, ...query }) {
    const webhook = await webhookNamed(db, name);
    const paging = newestFirst(query, deliveries);
    const where = and(
      eq(deliveries.webhookId, webhook.id),
      status && eq(deliveries.status, status),
      type ? eq(deliveries.type, type) : undefined,
      paging.after,
    );
    const rows = await db
      .select()
      .from(deliveries)
      .where(where)
      .orderBy(...paging.order)
      .limit(paging.limit);
    const tried = await newestAttempts(db, rows, 1);
    return mapPage(
      paging.page(rows, (row) => row),
      (row) => view(webhook, row, tried),
    );
  },
});

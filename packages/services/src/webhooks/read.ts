import { type DeliveryStatus, eventGroup, routes, type Webhook, WEBHOOK_EVENTS } from "@remit/contracts";
import { deliveries, members, type TenantDb, webhooks } from "@remit/db";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";
import { isDisabling } from "./owner.ts";
import { named, type WebhookRow } from "./rows.ts";

function counted(status: DeliveryStatus): SQL<number> {
  const own = and(eq(deliveries.webhookId, webhooks.id), eq(deliveries.status, status));
  return sql`(select count(*) from ${deliveries} where ${own})`.mapWith(Number);
}

function statusOf({ stopCause, failingSince }: WebhookRow): Webhook["status"] {
  if (stopCause) return isDisabling(stopCause) ? "disabled" : "paused";
  return failingSince ? "failing" : "active";
}

async function findWebhooks(db: TenantDb, where: SQL | undefined, limit = 1): Promise<Webhook[]> {
  const rows = await db
    .select({
      row: webhooks,
      owner: { id: members.id, name: members.name, active: members.active },
      pending: counted("pending"),
      failed: counted("failed"),
    })
    .from(webhooks)
    .innerJoin(members, eq(members.id, webhooks.ownedBy))
    .where(where)
    .orderBy(webhooks.name)
    .limit(limit);
  return rows.map(({ row, ...rest }) => ({
    id: row.id,
    name: row.name,
    description: row.description,
    format: row.format,
    url: row.shownUrl,
    events: row.events,
    teams: row.teams,
    status: statusOf(row),
    stopped: row.stoppedAt && row.stopCause && { at: row.stoppedAt.toISOString(), cause: row.stopCause },
    last_delivered_at: row.lastDeliveredAt?.toISOString() ?? null,
    failing_since: row.failingSince?.toISOString() ?? null,
    secret_set_at: row.secretSetAt.toISOString(),
    overlap_until: row.overlapUntil && row.overlapUntil > new Date() ? row.overlapUntil.toISOString() : null,
    ...rest,
    created_at: row.createdAt.toISOString(),
    managed_by: row.managedBy,
  }));
}

export async function viewWebhook(db: TenantDb, name: string): Promise<Webhook> {
  return found(await findWebhooks(db, named(name)), `webhook ${name}`);
}

export const getWebhook = defineOperation({
  ...routes.getWebhook,
  handle: ({ db }, { name }) => viewWebhook(db, name),
});

export const listWebhooks = defineOperation({
  ...routes.listWebhooks,
  async handle({ db }, query) {
    const paging = alphabetical(query, webhooks.name);
    const rows = await findWebhooks(db, and(isNull(webhooks.archivedAt), paging.after), paging.limit);
    return paging.page(rows, ({ name }) => name);
  },
});

export const listWebhookEvents = defineOperation({
  ...routes.listWebhookEvents,
  handle: async ({ platform }) => ({
    items: WEBHOOK_EVENTS.map((type) => ({ type, group: eventGroup(type) })),
    retry_seconds: platform.settings.retrySeconds,
  }),
});

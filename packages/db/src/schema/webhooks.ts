import type { DeliveryStatus, WebhookFormat, WebhookStopCause } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { index, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, createdAt, id, isolated, moment, orgId, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { applied } from "./resources.ts";

export const webhooks = pgTable(
  "webhooks",
  {
    orgId: orgId(),
    id: id(),
    name: text().notNull(),
    description: text(),
    format: text().$type<WebhookFormat>().notNull(),
    /** Its address, with whatever could be a token hidden. */
    shownUrl: text().notNull(),
    /** The whole address, and the signing secrets. Null once it has been deleted. */
    sealed: bytes(),
    secretSetAt: createdAt(),
    /** Until when an earlier secret also signs. */
    overlapUntil: moment(),
    events: json().$type<string[]>().notNull(),
    /** Slugs. Null for every team. */
    teams: json().$type<string[]>(),
    ownedBy: uuid().notNull(),
    createdAt: createdAt(),
    stoppedAt: moment(),
    stopCause: text().$type<WebhookStopCause>(),
    /** Its receiver asked for nothing to be sent before this. */
    restUntil: moment(),
    lastDeliveredAt: moment(),
    /** The first failure since then. */
    failingSince: moment(),
    ...applied,
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("webhooks_name").on(t.orgId, t.name),
    refers("webhooks_owner", t, t.ownedBy, members),
  ],
);

/** One event for one endpoint. */
export const deliveries = pgTable(
  "deliveries",
  {
    orgId: orgId(),
    id: id(),
    webhookId: uuid().notNull(),
    type: text().notNull(),
    /** The bytes that are signed. They quote no task, agent or note, so erasure need not reach them. */
    body: text().notNull(),
    status: text().$type<DeliveryStatus>().notNull().default("pending"),
    createdAt: createdAt(),
    /** When its retry schedule last began, and how many attempts have failed since. */
    queuedAt: createdAt(),
    failures: integer().notNull().default(0),
    /** When a worker last took it. */
    takenAt: moment(),
    dueAt: moment(),
    leaseId: uuid(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("deliveries_newest").on(t.orgId, t.webhookId, t.createdAt, t.id),
    index("deliveries_by_status").on(t.orgId, t.webhookId, t.status, t.createdAt, t.id),
    index("deliveries_by_type").on(t.orgId, t.webhookId, t.type, t.createdAt, t.id),
    index("deliveries_due")
      .on(t.orgId, t.webhookId, t.dueAt)
      .where(sql`due_at is not null`),
    refers("deliveries_webhook", t, t.webhookId, webhooks),
  ],
);

export const deliveryAttempts = pgTable(
  "delivery_attempts",
  {
    orgId: orgId(),
    id: id(),
    deliveryId: uuid().notNull(),
    at: moment().notNull(),
    durationMs: integer().notNull(),
    /** Null if no answer came. */
    httpStatus: integer(),
    /** The start of the answer, or why there was none. */
    detail: text().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.deliveryId, t.id] }),
    refers("delivery_attempts_delivery", t, t.deliveryId, deliveries).onDelete("cascade"),
  ],
);

import { randomUUID } from "node:crypto";
import { deliveries, deliveryAttempts, webhooks } from "@remit/db";
import type { Egress } from "@remit/egress";
import { and, eq, inArray, isNull, lte, or, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import type { Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { stopWebhooks, whyCannotOwn } from "./owner.ts";
import { type Parcel, parcelsFor } from "./parcel.ts";
import { type Attempt, isTaken, post } from "./post.ts";
import { type WebhookRow } from "./rows.ts";
import { asSender, outlastsSchedule, waitAfter } from "./sender.ts";

/** Slack's messages go one by one, so that they stand in order. */
const AT_ONCE = { standard: 10, slack: 1 };

interface Batch {
  webhook: WebhookRow;
  leaseId: string;
  parcels: Parcel[];
}

async function take(work: Work, id: string): Promise<Batch | null> {
  const { db, platform } = work;
  const { stoppedAt, archivedAt, restUntil } = webhooks;
  const sending = and(isNull(stoppedAt), isNull(archivedAt), or(isNull(restUntil), lte(restUntil, NOW)));
  const [webhook] = await db
    .select()
    .from(webhooks)
    .where(and(eq(webhooks.id, id), sending));
  if (!webhook || (await organisationRow(db)).closedAt) return null;
  // Asked before each batch, because a role can be lost in many ways: by hand, by SCIM, or by a change to the role.
  const objection = await whyCannotOwn(db, webhook.ownedBy);
  if (objection) {
    await stopWebhooks(work, sql`${eq(webhooks.id, id)} and ${eq(webhooks.ownedBy, webhook.ownedBy)}`, objection);
    return null;
  }

  const rows = await db
    .select()
    .from(deliveries)
    .where(and(eq(deliveries.webhookId, id), lte(deliveries.dueAt, sql`statement_timestamp()`)))
    .orderBy(deliveries.dueAt)
    .limit(AT_ONCE[webhook.format])
    .for("no key update", { skipLocked: true });
  if (rows.length === 0) return null;
  const { webhookTimeoutSeconds, leaseSeconds } = platform.settings;
  const [leaseId, ids] = [randomUUID(), rows.map((row) => row.id)];
  await db
    .update(deliveries)
    .set({ leaseId, takenAt: NOW, dueAt: inSeconds(webhookTimeoutSeconds + leaseSeconds) })
    .where(inArray(deliveries.id, ids));
  return { webhook, leaseId, parcels: await parcelsFor(work, webhook, rows) };
}

async function judgeReceiver(work: Work, webhook: WebhookRow, attempts: Attempt[], spent: Date[]): Promise<void> {
  const own = eq(webhooks.id, webhook.id);
  const took = attempts.some(isTaken);
  const rest = Math.max(...attempts.map(({ restSeconds }) => restSeconds));
  const { lastDeliveredAt } = only(
    await work.db
      .update(webhooks)
      .set({
        ...(took ? { lastDeliveredAt: NOW, failingSince: null } : { failingSince: webhook.failingSince ?? NOW }),
        ...(rest > 0 && { restUntil: inSeconds(rest) }),
      })
      .where(own)
      .returning(),
  );
  if (attempts.some(({ httpStatus }) => httpStatus === 410)) await stopWebhooks(work, own, "gone");
  // One event that a receiver cannot take is no reason to keep the others from it.
  else if (spent.some((queuedAt) => !lastDeliveredAt || lastDeliveredAt < queuedAt)) {
    await stopWebhooks(work, own, "failing");
  }
}

async function settle(work: Work, { webhook: before, leaseId, parcels }: Batch, attempts: Attempt[]): Promise<void> {
  const { db, platform } = work;
  const webhook = only(await db.select().from(webhooks).where(eq(webhooks.id, before.id)).for("no key update"));
  const ids = parcels.map(({ deliveryId }) => deliveryId);
  const rows = await db.select().from(deliveries).where(inArray(deliveries.id, ids)).for("no key update");
  const made = attempts.filter(({ deliveryId }) => rows.some(({ id }) => id === deliveryId));
  if (made.length > 0) await db.insert(deliveryAttempts).values(made);

  const taken = made.filter(isTaken).map(({ deliveryId }) => deliveryId);
  const held = eq(deliveries.leaseId, leaseId);
  await db
    .update(deliveries)
    .set({ status: "delivered", dueAt: null, leaseId: null })
    .where(and(held, inArray(deliveries.id, taken)));
  const spent: Date[] = [];
  for (const row of rows.filter((one) => one.leaseId === leaseId && !taken.includes(one.id))) {
    // One that was cut because the worker is stopping is no failure of the receiver's.
    const attempt = made.find(({ deliveryId }) => deliveryId === row.id);
    const failures = row.failures + (attempt ? 1 : 0);
    const wait = attempt ? waitAfter(platform.settings, failures) : 0;
    // With `Retry-After`, or behind a backlog, a delivery may never have all of its attempts.
    const overdue = [row.queuedAt, webhook.failingSince].every((since) => outlastsSchedule(platform.settings, since));
    if (wait === undefined || (attempt && overdue)) spent.push(row.queuedAt);
    const next = wait === undefined ? { status: "failed" as const, dueAt: null } : { dueAt: inSeconds(wait) };
    await db
      .update(deliveries)
      .set({ failures, leaseId: null, ...next })
      .where(eq(deliveries.id, row.id));
  }
  // An answer from an address that it has since left says nothing of the new one.
  if (made.length > 0 && +webhook.secretSetAt === +before.secretSetAt) await judgeReceiver(work, webhook, made, spent);
}

/** Sends one batch of an endpoint's due deliveries, and says whether there was one. No transaction waits for a receiver. */
export async function sendBatch(
  platform: Platform,
  egress: Egress,
  due: { org_id: string; id: string },
  closing: AbortSignal,
): Promise<boolean> {
  const batch = await asSender(platform, due, (work) => take(work, due.id));
  if (!batch) return false;
  const ends = await Promise.allSettled(batch.parcels.map((one) => post(egress, platform.settings, one, closing)));
  const attempts = ends.flatMap((end) => (end.status === "fulfilled" ? end.value : []));
  await asSender(platform, due, (work) => settle(work, batch, attempts));
  const fault = ends.find((end) => end.status === "rejected");
  if (fault && !closing.aborted) throw fault.reason;
  return true;
}

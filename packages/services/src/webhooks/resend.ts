import { countInMinute } from "../operation/rate.ts";
import { randomUUID } from "node:crypto";
import { RemitError, routes, TEST_EVENT } from "@remit/contracts";
import { deliveries, deliveryAttempts } from "@remit/db";
import { and, eq, gte, ne, type SQL } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { withEgress } from "../connections/visit.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { transact } from "../operation/transact.ts";
import { homeOf } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { bodyOf } from "./body.ts";
import { viewDelivery } from "./log.ts";
import { parcelsFor } from "./parcel.ts";
import { isTaken, post } from "./post.ts";
import { lockWebhook, requeue, webhookNamed } from "./rows.ts";

const BY_HAND_A_MINUTE = 60;

/** Or anyone with an organisation could have Remit call a stranger as fast as it likes. */
async function countByHand(platform: Platform, { tenant }: Caller): Promise<undefined> {
  const what = `An organisation can ask for ${BY_HAND_A_MINUTE} tests, resends and recoveries a minute.`;
  await countInMinute(platform, `webhooks:${tenant.orgId}`, BY_HAND_A_MINUTE, what);
}

async function sendAgain({ db, audit }: Context, name: string, which: SQL | undefined): Promise<number> {
  const row = await lockWebhook(db, name);
  if (row.stoppedAt) throw new RemitError("conflict", `The webhook ${name} is not sending. Resume it first.`);
  const count = await requeue(db, row, which);
  if (count > 0) audit({ type: "webhook.resent", payload: { id: row.id, name, deliveries: count } });
  return count;
}

export const resendDelivery = defineOperation({
  ...routes.resendDelivery,
  prepare: countByHand,
  async handle(context, { name, delivery_id }) {
    await sendAgain(context, name, eq(deliveries.id, delivery_id));
    return viewDelivery(context.db, name, delivery_id);
  },
});

export const recoverDeliveries = defineOperation({
  ...routes.recoverDeliveries,
  prepare: countByHand,
  async handle(context, { name, since }) {
    const { status, type, createdAt } = deliveries;
    const missed = and(ne(status, "delivered"), ne(type, TEST_EVENT), gte(createdAt, new Date(since)));
    return { deliveries: await sendAgain(context, name, missed) };
  },
});

export const testWebhook = defineOperation({
  ...routes.testWebhook,
  async prepare(platform, caller, { name }) {
    await countByHand(platform, caller);
    const { delivery, parcels } = await transact(platform, caller, async (work) => {
      const row = await webhookNamed(work.db, name);
      const { org, home } = await homeOf(work);
      const data = { webhook: { id: row.id, name }, org, url: `${home}/settings/webhooks/${name}` };
      const test = { id: randomUUID(), webhookId: row.id, type: TEST_EVENT, body: bodyOf(TEST_EVENT, data) };
      return { delivery: test, parcels: await parcelsFor(work, row, [test]) };
    });
    const attempts = await withEgress(platform, ({ egress }) =>
      Promise.all(parcels.map((parcel) => post(egress, platform.settings, parcel))),
    );
    return { delivery, attempts };
  },
  async handle({ db }, { name }, { delivery, attempts }) {
    await db.insert(deliveries).values({ ...delivery, status: attempts.some(isTaken) ? "delivered" : "failed" });
    await db.insert(deliveryAttempts).values(attempts);
    return viewDelivery(db, name, delivery.id);
  },
});

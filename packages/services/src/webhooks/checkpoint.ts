import { NOW } from "../operation/clock.ts";
import { CHECKPOINT_EVENT, subscribesTo } from "@remit/contracts";
import { deliveries } from "@remit/db";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { Work } from "../operation/transact.ts";
import { homeOf } from "../organisations/read.ts";
import { subscribers } from "./announce.ts";
import { bodyOf } from "./body.ts";
import { IS_PENDING } from "./rows.ts";

/**
 * A checkpoint covers all before it, and a busy log has two a second. So an endpoint gets one a minute: a newer one
 * takes the place of one that has not yet left.
 */
export async function announceCheckpoint(work: Work, checkpoint: { size: number; note: string }): Promise<void> {
  const { db } = work;
  const endpoints = (await subscribers(db)).filter(({ events }) => subscribesTo(events, CHECKPOINT_EVENT));
  if (endpoints.length === 0) return;
  const { org, home } = await homeOf(work);
  const body = bodyOf(CHECKPOINT_EVENT, { checkpoint, org, url: `${home}/audit` });

  for (const { id: webhookId } of endpoints) {
    const [last] = await db
      .select()
      .from(deliveries)
      .where(and(eq(deliveries.webhookId, webhookId), eq(deliveries.type, CHECKPOINT_EVENT)))
      .orderBy(desc(deliveries.createdAt))
      .limit(1);
    const unsent = last && and(eq(deliveries.id, last.id), IS_PENDING, isNull(deliveries.takenAt));
    // The signer waits for nobody.
    const [held] = unsent ? await db.select().from(deliveries).where(unsent).for("update", { skipLocked: true }) : [];
    if (held) await db.update(deliveries).set({ body }).where(eq(deliveries.id, held.id));
    else {
      const left = last && sql`coalesce(${last.takenAt?.toISOString() ?? null}::timestamptz, ${NOW})`;
      const dueAt = left ? sql`greatest(${NOW}, ${left} + interval '1 minute')` : NOW;
      await db.insert(deliveries).values({ webhookId, type: CHECKPOINT_EVENT, body, dueAt });
    }
  }
}

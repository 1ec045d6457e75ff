import { DELIVERIES_KEPT_DAYS, STALE_AFTER_DAYS } from "@remit/contracts";
import { connections, deliveries, notices } from "@remit/db";
import { and, eq, inArray, isNull, lt, sql } from "drizzle-orm";
import { isStale } from "../connections/read.ts";
import type { Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { asSender } from "./sender.ts";

export const UPKEEP_TOPIC = "webhook-upkeep";

const ROWS_AT_ONCE = 5000;
const TOO_OLD = sql`now() - make_interval(days => ${DELIVERIES_KEPT_DAYS})`;

/** Once for each secret, however many workers look. */
async function reportStale({ db, audit }: Work): Promise<void> {
  const unreported = sql`${connections.staleReported} is distinct from ${connections.secretSetAt}`;
  const rows = await db
    .select()
    .from(connections)
    .where(and(isNull(connections.archivedAt), unreported));
  for (const { id, name, secretSetAt } of rows.filter(isStale)) {
    const { count } = await db
      .update(connections)
      .set({ staleReported: secretSetAt })
      .where(and(eq(connections.id, id), eq(connections.secretSetAt, secretSetAt), unreported));
    if (count > 0) audit({ type: "connection.stale", payload: { id, name, secret_set_at: secretSetAt.toISOString() } });
  }
}

/** Says whether there may be more. */
async function dropOld({ db }: Work): Promise<boolean> {
  await db.delete(notices).where(lt(notices.createdAt, TOO_OLD));
  const old = db.select({ id: deliveries.id }).from(deliveries).where(lt(deliveries.createdAt, TOO_OLD));
  const { count } = await db.delete(deliveries).where(inArray(deliveries.id, old.limit(ROWS_AT_ONCE)));
  return count === ROWS_AT_ONCE;
}

/** Reports the secrets that have grown stale, and drops deliveries that are past keeping. */
export async function keepUp(platform: Platform, closing: AbortSignal): Promise<void> {
  const { directory } = platform.database;
  const attempt = <Result>(due: { org_id: string }, step: (work: Work) => Promise<Result>): Promise<Result | void> =>
    asSender(platform, due, step).catch((err: unknown) => platform.log.warn({ err, org: due.org_id }, "upkeep failed"));
  for (const due of await directory.ageingSecrets(STALE_AFTER_DAYS)) {
    if (!closing.aborted) await attempt(due, reportStale);
  }
  for (const due of await directory.ageingDeliveries(DELIVERIES_KEPT_DAYS)) {
    while (!closing.aborted && (await attempt(due, dropOld)));
  }
}

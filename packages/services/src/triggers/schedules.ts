import { formatMinute, nextTime, timeToKeep } from "@remit/core";
import { triggers } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { systemActor, transact, type Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import type { Occasion } from "./occasion.ts";
import { receive } from "./receive.ts";
import { lockTrigger, type TriggerRow } from "./rows.ts";

/** However many times were missed, there is at most one run. */
function occasionOf({ settings }: TriggerRow, due: Date, now: Date): Occasion {
  const kept = timeToKeep(settings, due, now);
  const time = kept ?? due;
  const occasion = { event: "schedule", time, key: `time/${time.toISOString()}` };
  if (kept && +kept === +due) return occasion;
  const missed = `Its times from ${formatMinute(due)} on were missed.`;
  if (kept) return { ...occasion, note: `${missed} This one is on time.` };
  return settings.missed === "catch_up"
    ? { ...occasion, note: `${missed} It catches up once.` }
    : { ...occasion, skipped: `${missed} It skips such times.` };
}

async function keepTime(work: Work, id: string): Promise<void> {
  const { db } = work;
  const trigger = await lockTrigger(db, id);
  const [clock] = await db.execute(sql`select extract(epoch from clock_timestamp()) * 1000 as ms`);
  const now = new Date(Number(clock?.ms));
  const due = trigger.dueAt;
  // Another worker has had its turn first.
  if (!due || due > now) return;
  if (!(await organisationRow(db)).closedAt) await receive(work, id, occasionOf(trigger, due, now));
  // An apply or a removal may have set another time meanwhile.
  await db
    .update(triggers)
    .set({ dueAt: nextTime(trigger.settings, now) })
    .where(and(eq(triggers.id, id), eq(triggers.dueAt, due)));
}

/** A schedule's run, its receipt and its next time commit together, so any number of workers may call this. */
export async function fireSchedules(platform: Platform, closing?: AbortSignal): Promise<void> {
  for (const due of await platform.database.directory.dueSchedules()) {
    if (closing?.aborted) return;
    const principal = { tenant: tenantOfSweep(due), actor: systemActor("clock") };
    await transact(platform, principal, (work) => keepTime(work, due.id)).catch((error: unknown) =>
      platform.log.warn({ err: error, trigger: due.id }, "a schedule could not be fired, and will be tried again"),
    );
  }
}

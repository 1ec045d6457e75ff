import { type DrillSchedule, RemitError, routes } from "@remit/contracts";
import { organisations, type TenantDb } from "@remit/db";
import { isNotNull, isNull, lte } from "drizzle-orm";
import { attempt } from "../operation/attempt.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { defineOperation } from "../operation/define.ts";
import { sweepEach } from "../operation/sweep.ts";
import { systemActor, type Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { beginDrill } from "./start.ts";

const DAY = 86_400;

async function scheduleOf(db: TenantDb): Promise<DrillSchedule> {
  const { drillDueAt } = await organisationRow(db);
  return { weekly: drillDueAt !== null, next_at: drillDueAt?.toISOString() ?? null };
}

export const getDrillSchedule = defineOperation({ ...routes.getDrillSchedule, handle: ({ db }) => scheduleOf(db) });

export const setDrillSchedule = defineOperation({
  ...routes.setDrillSchedule,
  async handle({ db, audit }, { weekly }) {
    const { count } = await db
      .update(organisations)
      .set({ drillDueAt: weekly ? inSeconds(7 * DAY) : null })
      .where((weekly ? isNull : isNotNull)(organisations.drillDueAt));
    if (count > 0) audit({ type: "drill.schedule_changed", payload: { weekly } });
    return scheduleOf(db);
  },
});

/** Of several workers, only one moves the date. One that cannot start, as under a stop, is tried again in a day. */
async function beginIfDue(work: Work): Promise<void> {
  const { db } = work;
  const { count } = await db
    .update(organisations)
    .set({ drillDueAt: inSeconds(7 * DAY) })
    .where(lte(organisations.drillDueAt, NOW));
  if (count === 0) return;
  const begun = await attempt(work, (part) => beginDrill(part, systemActor("clock"), null));
  if (begun instanceof RemitError) await db.update(organisations).set({ drillDueAt: inSeconds(DAY) });
}

export async function startDueDrills(platform: Platform): Promise<void> {
  await sweepEach(platform, await platform.database.directory.dueDrills(), "a drill could not be started", beginIfDue);
}

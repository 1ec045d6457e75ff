import { receipts, type TenantDb, triggers } from "@remit/db";
import { and, desc, eq, inArray, isNotNull, isNull, lt, or } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { inSeconds } from "../operation/clock.ts";
import type { Platform } from "../platform/platform.ts";
import { settingOf } from "./rows.ts";

// A receipt that started a run stays for as long as the run's id does, so that no replay can start a second.

const KEPT_DAYS = 14;
const MOST_WITHOUT_A_RUN = 1000;

export async function trimReceipts(db: TenantDb, triggerId: string): Promise<void> {
  const oldest = db
    .select({ id: receipts.id })
    .from(receipts)
    .where(and(eq(receipts.triggerId, triggerId), isNull(receipts.runId)))
    .orderBy(desc(receipts.createdAt))
    .offset(MOST_WITHOUT_A_RUN);
  await db.delete(receipts).where(inArray(receipts.id, oldest));
}

export async function expireReceipts({ database }: Platform): Promise<void> {
  for (const organisation of await database.directory.ageingReceipts(KEPT_DAYS)) {
    await database.withTenant(tenantOfSweep(organisation), async (db) => {
      const old = lt(receipts.createdAt, inSeconds(-KEPT_DAYS * 86_400));
      await db.delete(receipts).where(and(old, isNull(receipts.runId)));
      await db
        .update(receipts)
        .set({ payload: null })
        .where(and(old, isNotNull(receipts.payload)));
    });
  }
}

export async function forgetPayloadsOf(db: TenantDb, runIds: string[]): Promise<void> {
  await db.update(receipts).set({ payload: null }).where(inArray(receipts.runId, runIds));
}

/** Those that started no run. A github trigger's could be about any repository. */
export async function forgetPayloadsAbout(db: TenantDb, repository: string): Promise<void> {
  const about = db
    .select({ id: triggers.id })
    .from(triggers)
    .where(or(eq(settingOf("repository"), repository), eq(triggers.type, "github")));
  await db
    .update(receipts)
    .set({ payload: null })
    .where(and(inArray(receipts.triggerId, about), isNull(receipts.runId)));
}

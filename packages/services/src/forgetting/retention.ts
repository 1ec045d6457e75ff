import { RemitError, routes } from "@remit/contracts";
import { organisations, runs, type Tenant } from "@remit/db";
import { lt, type SQL, sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { defineOperation } from "../operation/define.ts";
import { systemActor, transact } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { eraseBatch } from "./batch.ts";
import { lockForgetting } from "./erased.ts";
import { sweepAllFiles, sweepFiles } from "./files.ts";
import { preview } from "./survey.ts";

function olderThan(days: number): SQL {
  return lt(runs.finishedAt, sql`now() - make_interval(days => ${days})`);
}

function shortens(from: number | null, to: number | null): boolean {
  return (to ?? Infinity) < (from ?? Infinity);
}

export const getRetention = defineOperation({
  ...routes.getRetention,
  handle: async ({ db }) => ({ days: (await organisationRow(db)).retentionDays }),
});

export const previewRetention = defineOperation({
  ...routes.previewRetention,
  async handle({ db }, { days }) {
    const { slug, retentionDays } = await organisationRow(db);
    return preview(db, olderThan(days), { blocked: null, confirm: shortens(retentionDays, days) ? slug : null });
  },
});

export const setRetention = defineOperation({
  ...routes.setRetention,
  async handle({ db, audit }, { days, confirm }) {
    await lockForgetting(db);
    const { slug, retentionDays } = await organisationRow(db);
    if (shortens(retentionDays, days) && confirm !== slug) {
      throw new RemitError("invalid_input", "This erases older runs, so confirm with the organisation's slug.");
    }
    if (days === retentionDays) return { days };
    await db.update(organisations).set({ retentionDays: days });
    audit({ type: "retention.changed", payload: { days } });
    return { days };
  },
  async conclude({ signals }, _caller, retention) {
    signals.send("retention");
    return retention;
  },
});

/** Whether there may be more. */
async function expireBatch(platform: Platform, tenant: Tenant): Promise<boolean> {
  const erased = await transact(platform, { tenant, actor: systemActor("clock") }, async (work) => {
    await lockForgetting(work.db);
    const { retentionDays, closedAt } = await organisationRow(work.db);
    // Nobody can place a hold or change the period of a closed organisation.
    return retentionDays === null || closedAt ? 0 : eraseBatch(work, olderThan(retentionDays), "retention");
  });
  await sweepFiles(platform, tenant);
  return erased > 0;
}

/** Erases what has expired, a batch for each organisation in turn, and deletes the files that a crash left. */
export async function expireRuns(platform: Platform, closing: AbortSignal): Promise<void> {
  await sweepAllFiles(platform);
  const queue = (await platform.database.directory.expiringOrganisations()).map((row) => tenantOfSweep(row));
  for (let tenant = queue.shift(); tenant && !closing.aborted; tenant = queue.shift()) {
    try {
      if (await expireBatch(platform, tenant)) queue.push(tenant);
    } catch (error) {
      platform.log.error({ err: error, org: tenant.orgId }, "expired runs could not be erased");
    }
  }
}

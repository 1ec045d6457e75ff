import { rm } from "node:fs/promises";
import { join } from "node:path";
import { RemitError } from "@remit/contracts";
import { legalHolds } from "@remit/db";
import { sql } from "drizzle-orm";
import { lockForgetting } from "../forgetting/erased.ts";
import { IN_FORCE } from "../forgetting/holds.ts";
import { operatorOf } from "../organisations/operator.ts";
import { organisationRow } from "../organisations/read.ts";
import type { PeoplePlatform } from "../platform/platform.ts";
import { liveRuns } from "./use.ts";

/** For the operator, on the host. The organisation's own row goes last, so that this can be repeated after a crash. */
export async function deleteOrganisation(platform: PeoplePlatform, slug: string): Promise<void> {
  const { database, identity, settings } = platform;
  const { tenant } = await operatorOf(platform, slug);
  await database.withTenant(tenant, async (db) => {
    if (!(await organisationRow(db)).closedAt) {
      throw new RemitError("conflict", `${slug} is open. One of its owners must close it first, in its settings.`);
    }
    if ((await liveRuns(db)) > 0) {
      throw new RemitError("conflict", `${slug} has runs that are still stopping. Leave Remit running, and try again.`);
    }
    await lockForgetting(db);
    if ((await db.select().from(legalHolds).where(IN_FORCE).limit(1)).length > 0) {
      const next = `To lift it, its admins need it open: \`remit admin reopen --org ${slug}\`.`;
      throw new RemitError("legal_hold", `${slug} has a legal hold. ${next}`);
    }
    await db.execute(sql`select erase_organisation(false)`);
  });
  await platform.blobs.removeAll(tenant);
  for (const folder of ["sources", "setups", "erasing", "signer"]) {
    await rm(join(settings.dataDir, folder, tenant.orgId), { recursive: true, force: true, maxRetries: 3 });
  }
  await identity.forgetOrganisation(tenant.orgId);
  await database.withTenant(tenant, async (db) => db.execute(sql`select erase_organisation(true)`));
}

import { countRows } from "../operation/count.ts";
import type { OrgLimits } from "@remit/contracts";
import { artifacts, runs, type TenantDb, uploads } from "@remit/db";
import { eq, isNotNull, sql } from "drizzle-orm";
import type { OrganisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";

export function limitsOf({ settings }: Platform, { limits }: Pick<OrganisationRow, "limits">): OrgLimits {
  return { ...settings.orgLimits, ...limits };
}

/** Those that hold a worker's place. */
export function liveRuns(db: TenantDb): Promise<number> {
  return countRows(db, runs, isNotNull(runs.leaseId));
}

export function queuedRuns(db: TenantDb): Promise<number> {
  return countRows(db, runs, eq(runs.status, "queued"));
}

/** The same bytes are one file, and count once. */
export async function storedBytes(db: TenantDb): Promise<number> {
  const [row] = await db.execute(sql`
    select coalesce(sum(size), 0) as bytes
    from (select sha256, size from ${uploads} union select sha256, size from ${artifacts}) files`);
  return Number(row?.bytes);
}

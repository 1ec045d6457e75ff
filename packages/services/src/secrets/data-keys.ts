import { randomBytes } from "node:crypto";
import { dataKeys, type TenantDb } from "@remit/db";
import { max } from "drizzle-orm";
import { shareLock, WRAPPING } from "./locks.ts";
import type { Roots } from "./roots.ts";

export const FIRST_VERSION = 1;

/** Zero for an organisation that has none, as one that is being deleted. */
export async function newestVersion(db: TenantDb): Promise<number> {
  const [row] = await db.select({ version: max(dataKeys.version) }).from(dataKeys);
  return row?.version ?? 0;
}

export async function addDataKey(db: TenantDb, roots: Roots, version: number): Promise<void> {
  await shareLock(db, WRAPPING);
  await db.insert(dataKeys).values({ version, ...(await roots.wrap({ org: db.orgId, version }, randomBytes(32))) });
}

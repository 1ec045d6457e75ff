import type { TenantDb } from "@remit/db";
import { count, type SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";

export async function countRows(db: TenantDb, table: PgTable, where?: SQL): Promise<number> {
  return (await db.select({ rows: count() }).from(table).where(where))[0]?.rows ?? 0;
}

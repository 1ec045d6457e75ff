import { digestCursors, logLeaves, logStates, type TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { takeTurn } from "../operation/locks.ts";

/** How many leaves one transaction reads. */
export const BATCH = 5000;

export const LAST_LEAF = sql`(select coalesce(max(position), 0) from ${logLeaves})`;

/** Held to change the digest, so that no payload is read before its erasure and stored after it. */
export function lockDigest(db: TenantDb): Promise<void> {
  return takeTurn(db, "digest");
}

/** True after an upgrade or a long stop of the workers, and while the log is not being signed. */
export async function isCatchingUp(db: TenantDb): Promise<boolean> {
  const rows = await db.execute<{ behind: boolean }>(sql`
    select ${LAST_LEAF} - coalesce((select position from ${digestCursors}), 0) > ${BATCH}
      or exists (select from ${logStates} where refusal is not null) as behind`);
  return only(rows).behind;
}

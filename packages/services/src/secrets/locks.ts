import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";

/** Shared by whoever adds a data key, from before it reads which root key is in use until it commits. */
export const WRAPPING = "keys/wrapping";
/** Held by the one command that is changing keys. */
export const ROTATING = "keys/rotating";
/** Shared by whoever seals a credential, and held alone by whoever gives the organisation a new data key. */
export const sealingIn = ({ orgId }: TenantDb): string => `${orgId}/keys/sealing`;

// Each lasts as long as its transaction, so a process that is killed leaves none behind.

export async function shareLock(db: TenantDb, name: string): Promise<void> {
  await db.execute(sql`select pg_advisory_xact_lock_shared(hashtextextended(${name}, 0))`);
}

/** It never queues, so no request waits behind it and it can be in no deadlock. */
export async function tryLock(db: TenantDb, name: string): Promise<boolean> {
  const [row] = await db.execute<{ taken: boolean }>(
    sql`select pg_try_advisory_xact_lock(hashtextextended(${name}, 0)) as taken`,
  );
  return row?.taken === true;
}

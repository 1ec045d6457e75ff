import { prepare, type TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { shareLock } from "../secrets/locks.ts";

const take = prepare<{ key: string }>()(
  (_db, slot) => sql`select pg_advisory_xact_lock(hashtextextended(${slot("key")}, 0))`,
);

/** Makes the organisation's other transactions that ask for this name wait until this one ends. */
export async function takeTurn(db: TenantDb, name: string): Promise<void> {
  await db.run(take({ key: `${db.orgId}/${name}` }));
}

/** Waits for whoever has taken this name's turn, and keeps it from being taken. Those who share it do not wait for each other. */
export function shareTurn(db: TenantDb, name: string): Promise<void> {
  return shareLock(db, `${db.orgId}/${name}`);
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { RemitError } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { tenantOfSweep } from "../../access/tenants.ts";
import type { Platform } from "../../platform/platform.ts";
import { ROTATING, tryLock, WRAPPING } from "../locks.ts";

const PATIENCE_MS = 60_000;

/** A transaction that sees no row, for the install's locks and its clock. There may be no organisation yet. */
function outsideTenants<Result>({ database }: Platform, work: (db: TenantDb) => Promise<Result>): Promise<Result> {
  return database.withTenant(tenantOfSweep({ org_id: randomUUID() }), work);
}

/** Tries until `attempt` gives something. A rotation gives way to requests, and never makes them queue behind it. */
export async function whenFree<Result>(what: string, attempt: () => Promise<Result | false>): Promise<Result> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const result = await attempt();
    if (result !== false) return result;
    await sleep(10 + Math.random() * 40);
  }
  throw new RemitError("unavailable", `${what} stayed busy for ${PATIENCE_MS / 1000} s. Run the command again.`);
}

/** One command changes keys at a time. `db` holds the lock, and sees no row. */
export function alone<Result>(platform: Platform, work: (db: TenantDb) => Promise<Result>): Promise<Result> {
  return outsideTenants(platform, async (db) => {
    if (await tryLock(db, ROTATING)) return work(db);
    throw new RemitError("conflict", "Another command is changing the keys. Wait until it has ended.");
  });
}

/** After this, every data key that was wrapped under an earlier root key is committed, so a search finds it. */
export async function awaitWrappers(platform: Platform): Promise<void> {
  await whenFree("An organisation that is being created", () =>
    outsideTenants(platform, (db) => tryLock(db, WRAPPING)),
  );
}

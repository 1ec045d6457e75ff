import { randomUUID } from "node:crypto";
import { githubApps } from "@remit/db";
import { and, eq, isNull, lte, or } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { LeaseLost } from "../execution/lease.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { type Principal, systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";

/**
 * A worker's hold on one App. With one holder, its events are judged in order, no two replies race for a comment, and
 * GitHub gets one request at a time, as it asks.
 */
export interface Turn extends Principal {
  platform: Platform;
  connectionId: string;
  leaseId: string;
}

export async function beginTurn(platform: Platform, due: { org_id: string; id: string }): Promise<Turn | null> {
  const [tenant, leaseId] = [tenantOfSweep(due), randomUUID()];
  const free = or(isNull(githubApps.busyUntil), lte(githubApps.busyUntil, NOW));
  const taken = await platform.database.withTenant(tenant, (db) =>
    db
      .update(githubApps)
      .set({ leaseId, busyUntil: inSeconds(platform.settings.leaseSeconds) })
      .where(and(eq(githubApps.connectionId, due.id), free))
      .returning(),
  );
  return taken.length > 0 ? { platform, tenant, actor: systemActor("worker"), connectionId: due.id, leaseId } : null;
}

async function moveLease({ db }: Work, turn: Turn, leaseId: string | null, seconds: number): Promise<void> {
  const held = await db
    .update(githubApps)
    .set({ leaseId, busyUntil: inSeconds(seconds) })
    .where(and(eq(githubApps.connectionId, turn.connectionId), eq(githubApps.leaseId, turn.leaseId)))
    .returning();
  if (held.length === 0) throw new LeaseLost("The App has passed to another worker.");
}

/** A transaction that commits only if the turn is still this worker's. */
export function inTurn<Result>(turn: Turn, handle: (work: Work) => Promise<Result>): Promise<Result> {
  return transact(turn.platform, turn, async (work) => {
    const result = await handle(work);
    // Last, since an arriving event waits for this row.
    await moveLease(work, turn, turn.leaseId, turn.platform.settings.leaseSeconds);
    return result;
  });
}

export function renewTurn(turn: Turn): Promise<void> {
  return inTurn(turn, async () => {});
}

/** No worker takes the App again for `waitSeconds`. */
export function endTurn(turn: Turn, waitSeconds: number): Promise<void> {
  return transact(turn.platform, turn, (work) => moveLease(work, turn, null, waitSeconds));
}

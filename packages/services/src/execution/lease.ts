import { countRows } from "../operation/count.ts";
import { randomUUID } from "node:crypto";
import type { QueuedJob, RunSpec } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { assumeTenant, events, outbox, runs, type TenantDb } from "@remit/db";
import { and, eq, lt, sql } from "drizzle-orm";
import { cancelForClosing, hasPlace, lockPlaces } from "../hosting/places.ts";
import { inSeconds } from "../operation/clock.ts";
import { type Principal, systemActor, transact, type Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { requestStop } from "../runs/end.ts";
import { lockRun, readSpec, type RunRow, updateRun } from "../runs/rows.ts";
import { obeyStop } from "../stops/halt.ts";

/** A worker's hold on a run. Only the holder moves the run on. */
export interface Lease extends Principal {
  platform: Platform;
  id: string;
  spec: RunSpec;
}

/** Another worker has taken the run over. */
export class LeaseLost extends Error {
  override readonly name = "LeaseLost";
}

/** A repository that kills each worker that fetches it must not be tried for ever. */
const MAX_PREPARATIONS = 3;

function asWorker(orgId: string): Principal {
  return { tenant: assumeTenant(orgId), actor: systemActor("worker") };
}

export async function extend({ db, platform }: Work, run: RunRow, leaseId: string): Promise<void> {
  const leaseUntil = inSeconds(platform.settings.leaseSeconds);
  await db.update(runs).set({ leaseId, leaseUntil }).where(eq(runs.id, run.id));
}

async function take(work: Work, run: RunRow): Promise<Lease> {
  const id = randomUUID();
  await extend(work, run, id);
  return { ...asWorker(run.orgId), platform: work.platform, id, spec: (await readSpec(work.db, run.id)).spec };
}

export function withLease<Result>(lease: Lease, handle: (work: Work, run: RunRow) => Promise<Result>): Promise<Result> {
  return transact(lease.platform, lease, async (work) => {
    const run = await lockRun(work.db, lease.spec.run_id);
    if (run.leaseId !== lease.id) throw new LeaseLost("The run's lease has passed to another worker.");
    return handle(work, run);
  });
}

/**
 * Swaps a job for a lease. Null if the run has been taken already, as when the job is delivered twice, or if its
 * organisation is at its limit, when the job stays in the outbox.
 */
export function claimRun(platform: Platform, { id, org_id, job }: QueuedJob, worker: string): Promise<Lease | null> {
  return transact(platform, asWorker(org_id), async (work) => {
    await lockPlaces(work.db);
    const organisation = await organisationRow(work.db);
    const run = await lockRun(work.db, job.run_id);
    // It was being created as the organisation closed.
    if (run.status === "queued" && organisation.closedAt) await cancelForClosing(work, run);
    if (run.status === "queued") await obeyStop(work, run);
    if (run.status === "queued" && !(await hasPlace(work, organisation))) return null;
    await work.db.delete(outbox).where(eq(outbox.id, id));
    if (run.status !== "queued") return null;
    updateRun(work.db, run, { status: "preparing" });
    work.record(run, { type: "run.preparing", payload: { worker } });
    return take(work, run);
  });
}

function preparations(db: TenantDb, run: RunRow): Promise<number> {
  const earlier = and(eq(events.stream, run.id), eq(events.type, "run.preparing"));
  return countRows(db, events, earlier);
}

/** Takes a run whose worker has gone. It can start afresh only if no agent has run, so that no call runs twice. */
export function takeOverRun(
  platform: Platform,
  { org_id, run_id }: { org_id: string; run_id: string },
  worker: string,
): Promise<{ lease: Lease; restart: boolean } | null> {
  return transact(platform, asWorker(org_id), async (work) => {
    const lapsed = and(eq(runs.id, run_id), lt(runs.leaseUntil, sql`now()`));
    const [run] = await work.db.select().from(runs).where(lapsed).for("no key update");
    if (!run) return null;
    const restart = run.status === "preparing" && !run.stop && (await preparations(work.db, run)) < MAX_PREPARATIONS;
    if (restart) work.record(run, { type: "run.preparing", payload: { worker } });
    else {
      const message = "The worker that held this run stopped answering, so the run was ended. Run it again.";
      await requestStop(work, run, { code: "worker_lost", message });
    }
    return { lease: await take(work, run), restart };
  });
}

/** Whether a sandbox made for this run has no more use. */
export function runIsOver(platform: Platform, orgId: string, runId: string): Promise<boolean> {
  return platform.database.withTenant(asWorker(orgId).tenant, async (db) => {
    const [run] = await db.select({ status: runs.status }).from(runs).where(eq(runs.id, runId));
    return !run || isFinished(run.status);
  });
}

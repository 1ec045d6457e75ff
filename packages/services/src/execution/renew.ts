import { prepare, runs } from "@remit/db";
import { eq, sql } from "drizzle-orm";
import { keepDeadlines } from "../approvals/deadlines.ts";
import { HALTED } from "../stops/standing.ts";
import { NOW } from "../operation/clock.ts";
import { together } from "../operation/together.ts";
import { requestStop } from "../runs/end.ts";
import { type RunRow, workedMs } from "../runs/rows.ts";
import { obeyStop } from "../stops/halt.ts";
import { extend, type Lease, withLease } from "./lease.ts";

export interface Renewal {
  stop: boolean;
  awaitsPerson: boolean;
  /** The time until the run's wall clock could run out. */
  checkInMs: number;
}

type Clock = Pick<RunRow, "budget" | "activeMs" | "activeSince">;

function timeLeft(run: Clock): number {
  return (run.budget.wall_clock_ms ?? Infinity) - workedMs(run);
}

function renewWithCare(lease: Lease): Promise<Renewal> {
  return withLease(lease, async (work, run) => {
    await extend(work, run, lease.id);
    if (!run.stop) await obeyStop(work, run);
    if (run.status === "awaiting_approval") await keepDeadlines(work, run);
    const left = timeLeft(run);
    if (left <= 0) {
      const message = `The time budget ran out after ${Math.round(workedMs(run) / 1000)} seconds of work.`;
      await requestStop(work, run, { code: "budget_exceeded", message });
    }
    return {
      stop: run.stop !== null,
      awaitsPerson: run.status === "awaiting_approval",
      checkInMs: run.activeSince ? left : Infinity,
    };
  });
}

/** It passes over a run that is locked, so that it neither waits nor deadlocks with whoever locks several. */
const renewWorking = prepare<{ leaseIds: string[]; seconds: number }>()((db, slot) => {
  const working = sql`select id from runs where lease_id = any(${slot("leaseIds")})
    and status = 'running' and stop is null and active_since is not null and not ${HALTED} for no key update skip locked`;
  return db
    .update(runs)
    .set({ leaseUntil: sql`${NOW} + make_interval(secs => ${slot("seconds")})` })
    .where(eq(runs.id, sql`any(array(${working}))`))
    .returning({ leaseId: runs.leaseId, budget: runs.budget, activeMs: runs.activeMs, activeSince: runs.activeSince });
});

/** One statement renews all of an organisation's leases that come due together, if their runs are simply at work. */
const renewTogether = together(async (leases: [Lease, ...Lease[]]) => {
  const [{ platform, tenant }] = leases;
  const values = { leaseIds: leases.map(({ id }) => id), seconds: platform.settings.leaseSeconds };
  return (await platform.database.atOnce(tenant, renewWorking(values)))[0];
});

/** Extends the lease and keeps the run's deadlines. */
export async function renewLease(lease: Lease): Promise<Renewal> {
  const working = (await renewTogether(lease.tenant.orgId, lease)).find(({ leaseId }) => leaseId === lease.id);
  const left = working ? timeLeft(working) : 0;
  return left > 0 ? { stop: false, awaitsPerson: false, checkInMs: left } : renewWithCare(lease);
}

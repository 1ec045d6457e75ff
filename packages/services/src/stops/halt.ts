import { publications, runs } from "@remit/db";
import { and, eq, inArray, isNull, or } from "drizzle-orm";
import { withdrawApprovals } from "../approvals/close.ts";
import type { Work } from "../operation/transact.ts";
import { stopRun } from "../runs/end.ts";
import type { RunRow } from "../runs/rows.ts";
import { stopOn, type StopRow, whyStopped } from "./standing.ts";

function halt(work: Work, run: RunRow, stop: StopRow): Promise<void> {
  return stopRun(work, run, { code: "stopped", message: `${whyStopped(stop)} The run's work so far is kept.` });
}

/**
 * Tells a locked run to stop if a stop covers it, and says whether one does. Whatever lets a run act asks this first,
 * so that a stop holds from its own commit, even for a run that it could not lock.
 */
export async function obeyStop(work: Work, run: RunRow): Promise<boolean> {
  const stop = await stopOn(work.db, run.agentId);
  if (stop) await halt(work, run, stop);
  return stop !== undefined;
}

/**
 * Ends the runs that a new stop covers, withdraws what they wait to publish, and gives the number ended. Whoever holds
 * a run already must not wait for another, so it passes over the `busy` ones, which `obeyStop` then reaches.
 */
export async function haltRuns(work: Work, stop: StopRow, busy: "wait" | "pass"): Promise<number> {
  const { db } = work;
  const asking = db
    .select({ id: publications.runId })
    .from(publications)
    .where(eq(publications.status, "awaiting_approval"));
  const covered = await db
    .select()
    .from(runs)
    .where(
      and(
        stop.agentId ? eq(runs.agentId, stop.agentId) : undefined,
        or(and(isNull(runs.finishedAt), isNull(runs.stop)), inArray(runs.id, asking)),
      ),
    )
    .orderBy(runs.id)
    .for("no key update", busy === "pass" ? { skipLocked: true } : {});
  const [live, ended] = [covered.filter((run) => !run.finishedAt), covered.filter((run) => run.finishedAt)];
  for (const run of live) await halt(work, run, stop);
  // Last, because ending a publication locks the organisation's stream.
  for (const run of ended) await withdrawApprovals(work, run);
  return live.length;
}

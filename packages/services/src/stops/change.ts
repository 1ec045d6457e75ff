import type { OrgEntry } from "@remit/contracts";
import { stops } from "@remit/db";
import type { SQL } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { Work } from "../operation/transact.ts";
import { haltRuns } from "./halt.ts";
import type { StopRow } from "./standing.ts";

type NewStop = Pick<typeof stops.$inferInsert, "agentId" | "memberId" | "incidentId" | "reason">;

function subjectOf({ orgId, agentId, incidentId }: StopRow): Extract<OrgEntry, { type: "stop.lifted" }>["payload"] {
  return { scope: agentId ? "agent" : "organisation", id: agentId ?? orgId, incident_id: incidentId };
}

/** To `wait` for busy runs, hold `lockStops` and no run. */
export async function setStop(
  work: Work,
  values: NewStop,
  busy: "wait" | "pass",
): Promise<{ stop: StopRow; runs: number }> {
  const stop = only(await work.db.insert(stops).values(values).returning());
  const runs = await haltRuns(work, stop, busy);
  work.audit({ type: "stop.set", payload: { ...subjectOf(stop), runs, ...(stop.reason && { reason: stop.reason }) } });
  return { stop, runs };
}

export async function liftStops({ db, audit }: Work, which: SQL): Promise<void> {
  for (const stop of await db.delete(stops).where(which).returning()) {
    audit({ type: "stop.lifted", payload: subjectOf(stop) });
  }
}

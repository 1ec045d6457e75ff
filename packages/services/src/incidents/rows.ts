import type { IncidentStep, StepName, StepOutcome } from "@remit/contracts";
import { incidents, sightings, type TenantDb } from "@remit/db";
import { eq, inArray, type SQL } from "drizzle-orm";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";

export type IncidentRow = typeof incidents.$inferSelect;

const EVENTS = {
  contain: "incident.contained",
  snapshot: "incident.snapshot_taken",
  notify: "incident.notified",
  investigate: "incident.investigated",
  remediate: "incident.remediated",
  postmortem: "incident.postmortem_written",
} as const;

/** Held to open, join or resolve an incident. Whoever has it waits for no run and no incident's row. */
export function lockIncidents(db: TenantDb): Promise<void> {
  return takeTurn(db, "incidents");
}

/** A condition for the incidents that were seen in any of the runs. */
export function seenIn(db: TenantDb, runIds: string[]): SQL {
  const seen = db.select({ id: sightings.incidentId }).from(sightings).where(inArray(sightings.runId, runIds));
  return inArray(incidents.id, seen);
}

export async function updateIncident(db: TenantDb, row: IncidentRow, changes: Partial<IncidentRow>): Promise<void> {
  await db.update(incidents).set(changes).where(eq(incidents.id, row.id));
  Object.assign(row, changes);
}

/** Puts a step in the trail, and gives it as the incident keeps it. */
export function recordStep(
  { audit }: Work,
  { id, detector, runId }: Pick<IncidentRow, "id" | "detector" | "runId">,
  step: StepName,
  outcome: StepOutcome,
  detail: string,
): IncidentStep {
  const type = outcome === "escalated" ? "incident.escalated" : EVENTS[step];
  audit({ type, payload: { id, detector, run_id: runId, outcome, detail } });
  return { step, outcome, at: new Date().toISOString(), detail };
}

import { CAUSE_MEANING, RemitError } from "@remit/contracts";
import { incidents, runs } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../../access/scope.ts";
import { attempt } from "../../operation/attempt.ts";
import { countRows } from "../../operation/count.ts";
import type { Work } from "../../operation/transact.ts";
import { cancel } from "../../runs/cancel.ts";
import { lockRun } from "../../runs/rows.ts";
import { findingIn, startAuditor } from "../auditor.ts";
import { type IncidentRow, updateIncident } from "../rows.ts";
import { readResponseSettings } from "../settings.ts";
import type { Step, StepResult } from "./step.ts";

/** It may have to queue. */
const PATIENCE_MS = 30 * 60_000;

async function begin(work: Work, incident: IncidentRow): Promise<StepResult> {
  const { db } = work;
  const { runId } = incident;
  const { auditorId, auditorChosenBy: chosenBy } = await readResponseSettings(db);
  if (!auditorId || !chosenBy) return ["skipped", "No auditor is chosen."];
  if (!runId) return ["skipped", "An auditor investigates runs, and this incident has none."];
  if (incident.resolvedAt) return ["skipped", "A person had already resolved the incident."];
  if ((await countRows(db, incidents, eq(incidents.auditorRunId, runId))) > 0) {
    return ["skipped", "The run is an auditor's own, and no auditor investigates another."];
  }
  const run = await attempt(work, (part) => startAuditor(part, incident, { runId, auditorId, chosenBy }));
  if (run instanceof RemitError) return ["failed", `The auditor could not be started. ${run.message}`];
  await updateIncident(db, incident, { auditorRunId: run.id });
  return null;
}

async function hear(work: Work, incident: IncidentRow, auditorRunId: string): Promise<StepResult> {
  const { db } = work;
  const { finishedAt, createdAt, outcome } = only(await db.select().from(runs).where(eq(runs.id, auditorRunId)));
  if (!finishedAt) {
    if (Date.now() - +createdAt < PATIENCE_MS) return null;
    await cancel(work, await lockRun(db, auditorRunId), "The investigation took too long.");
    return ["failed", "The auditor had not finished after 30 minutes, and was cancelled."];
  }
  if (outcome?.code !== "completed") return ["failed", "The auditor's run did not complete."];
  const finding = findingIn(outcome);
  if (!finding) return ["failed", "The auditor's answer was not a finding in the form that was asked for."];
  const { cause, confidence, fix } = finding;
  await updateIncident(db, incident, { finding: { cause, confidence, fix } });
  return ["done", `The auditor's finding, with a confidence of ${confidence}: ${CAUSE_MEANING[cause].toLowerCase()}.`];
}

export const investigate: Step = (work, incident) =>
  incident.auditorRunId ? hear(work, incident, incident.auditorRunId) : begin(work, incident);

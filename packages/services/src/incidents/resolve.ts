import { RemitError, routes } from "@remit/contracts";
import { incidents, stops } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { authorise, found } from "../access/scope.ts";
import { lockForgetting, refuseIfErased } from "../forgetting/erased.ts";
import { mayResolve } from "../notices/incidents.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import { readSpec } from "../runs/rows.ts";
import { liftStops } from "../stops/change.ts";
import { requireMayResume } from "../stops/switch.ts";
import { readableIncidents, viewIncident } from "./read.ts";
import { type IncidentRow, lockIncidents, updateIncident } from "./rows.ts";

/** Someone who explains a leak may well paste the secret. */
async function storable(context: Context, { runId }: IncidentRow, note: string): Promise<string> {
  if (!runId) return context.redactor.text(note);
  await refuseIfErased(context.db, runId, "A note could not be erased with it, so resolve the incident without one.");
  return (await redactorOfRun(context, (await readSpec(context.db, runId)).spec)).text(note);
}

export const resolveIncident = defineOperation({
  ...routes.resolveIncident,
  async handle(context, { incident_id: id, resolution, note, resume }) {
    const { db, caller, audit } = context;
    await lockForgetting(db);
    const where = and(eq(incidents.id, id), readableIncidents(caller));
    const incident = found(await db.select().from(incidents).where(where).for("no key update"), "such incident");
    const { detector, runId, agentId, teamId } = incident;
    authorise(caller, "incidents:manage", teamId ?? undefined);
    if (!mayResolve(caller, incident)) {
      throw new RemitError("forbidden", "This needs incidents:manage on the whole organisation. Ask an owner.");
    }
    if (incident.resolvedAt) throw new RemitError("already_decided", "The incident has been resolved already.");
    if (resume && agentId) await requireMayResume(context, agentId);
    const kept = note === undefined ? null : await storable(context, incident, note);

    await lockIncidents(db);
    await updateIncident(db, incident, {
      resolution,
      resolvedBy: caller.member.id,
      resolvedAt: new Date(),
      note: kept,
    });
    audit({ type: "incident.resolved", payload: { id, detector, run_id: runId, resolution } });
    if (resume) await liftStops(context, eq(stops.incidentId, id));
    return viewIncident(context, id);
  },
});

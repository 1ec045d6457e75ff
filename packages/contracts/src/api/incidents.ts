import { z } from "zod";
import { DetectorChanges, ResponseSettings } from "../detectors.ts";
import { FailureMode, Incident, IncidentStatus, IncidentSummary, Resolution, Stop } from "../incidents.ts";
import { Id, Name, text } from "../primitives.ts";
import { page, PageQuery, route } from "./route.ts";

const OneIncident = z.strictObject({ incident_id: Id });
const Why = z.strictObject({ reason: text(300).trim().min(1, "must not be empty").optional() });
const Stopped = z.object({ stop: Stop, runs_stopped: z.int() });
/** The stops that remain, of those that the caller can see. */
const Stops = z.object({ items: z.array(Stop) });

export const incidentRoutes = {
  listIncidents: route({
    method: "GET",
    path: "/incidents",
    summary: "List incidents, newest first. Those of no run need ledger:read",
    permission: "runs:read",
    input: z.strictObject({ ...PageQuery, status: IncidentStatus.optional(), run_id: Id.optional() }),
    output: page(IncidentSummary),
  }),
  getIncident: route({
    method: "GET",
    path: "/incidents/{incident_id}",
    summary: "Read an incident, with its steps, the auditor's finding and its postmortem",
    permission: "runs:read",
    input: OneIncident,
    output: Incident,
  }),
  resolveIncident: route({
    method: "POST",
    path: "/incidents/{incident_id}/resolve",
    summary: "Resolve an incident. With `resume`, also lift the pause that it put on its agent",
    permission: "incidents:manage",
    input: OneIncident.extend({
      resolution: Resolution.default("confirmed"),
      note: text(2000).trim().min(1, "must not be empty").optional(),
      resume: z.boolean().default(false),
    }),
    output: Incident,
  }),
  listFailureModes: route({
    method: "GET",
    path: "/failure-modes",
    summary: "List the 200 failure modes that were seen last",
    permission: "runs:read",
    input: z.strictObject({}),
    output: z.object({ items: z.array(FailureMode) }),
  }),
  getResponseSettings: route({
    method: "GET",
    path: "/incident-settings",
    summary: "Read what each detector does, and who investigates",
    permission: "org:read",
    input: z.strictObject({}),
    output: ResponseSettings,
  }),
  changeResponseSettings: route({
    method: "PATCH",
    path: "/incident-settings",
    summary: "Tune detectors, choose the auditor, or opt in to automatic fixes. What is left out stays",
    permission: "org:manage",
    input: z.strictObject({
      detectors: DetectorChanges.optional(),
      auditor: Name.nullable().optional(),
      auto_remediate: z.boolean().optional(),
    }),
    output: ResponseSettings,
  }),
  listStops: route({
    method: "GET",
    path: "/stops",
    summary: "List the stops that are in force",
    permission: "org:read",
    input: z.strictObject({}),
    output: Stops,
  }),
  stopAgent: route({
    method: "POST",
    path: "/agents/{name}/stop",
    summary: "Stop an agent's runs before their next call, and refuse new ones",
    permission: "runs:cancel",
    input: Why.extend({ name: Name }),
    output: Stopped,
  }),
  resumeAgent: route({
    method: "POST",
    path: "/agents/{name}/resume",
    summary: "Lift every stop on an agent",
    permission: "incidents:manage",
    input: z.strictObject({ name: Name }),
    output: Stops,
  }),
  stopOrganisation: route({
    method: "POST",
    path: "/stop",
    summary: "Stop every run before its next call, and refuse new ones",
    permission: "org:manage",
    input: Why,
    output: Stopped,
  }),
  resumeOrganisation: route({
    method: "POST",
    path: "/resume",
    summary: "Lift the stop on the organisation. Those on single agents stay",
    permission: "org:manage",
    input: z.strictObject({}),
    output: Stops,
  }),
};

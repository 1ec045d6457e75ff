import type {
  AuditorFinding,
  Detector,
  DetectorChanges,
  IncidentStep,
  Postmortem,
  Resolution,
  Snapshot,
  StepName,
} from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, id, isolated, moment, orgId, refers } from "./columns.ts";
import { members, teams } from "./organisations.ts";
import { agents, connections } from "./resources.ts";
import { runs } from "./runs.ts";

/** But for `note`, it holds only ids, figures and Remit's own words, so a run's content stays where erasure reaches it. */
export const incidents = pgTable(
  "incidents",
  {
    orgId: orgId(),
    id: id(),
    detector: text().$type<Detector>().notNull(),
    /** These three are null for an incident of the whole organisation. */
    runId: uuid(),
    agentId: uuid(),
    teamId: uuid(),
    /** The one whose secret was in a call. */
    connectionId: uuid(),
    outside: boolean().notNull(),
    detail: text().notNull(),
    createdAt: createdAt(),

    steps: json().$type<IncidentStep[]>().notNull(),
    nextStep: text().$type<StepName>(),
    dueAt: moment(),
    /** Tries at the next step that have failed. */
    failures: integer().notNull().default(0),
    snapshot: json().$type<Snapshot>(),
    auditorRunId: uuid(),
    finding: json().$type<Omit<AuditorFinding, "summary">>(),
    postmortem: json().$type<Postmortem>(),

    resolution: text().$type<Resolution>(),
    resolvedBy: uuid(),
    resolvedAt: moment(),
    note: text(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("incidents_newest").on(t.orgId, t.createdAt, t.id),
    index("incidents_by_detector").on(t.orgId, t.detector, t.resolvedAt),
    index("incidents_by_auditor")
      .on(t.orgId, t.auditorRunId)
      .where(sql`auditor_run_id is not null`),
    index("incidents_due")
      .on(t.dueAt)
      .where(sql`due_at is not null`),
    refers("incidents_run", t, t.runId, runs),
    refers("incidents_agent", t, t.agentId, agents),
    refers("incidents_team", t, t.teamId, teams),
    refers("incidents_connection", t, t.connectionId, connections),
    refers("incidents_auditor", t, t.auditorRunId, runs),
    refers("incidents_resolver", t, t.resolvedBy, members),
  ],
);

/** Apart, so that a gateway which adds a repeat never waits for the worker that holds the incident. */
export const sightings = pgTable(
  "sightings",
  {
    orgId: orgId(),
    id: id(),
    incidentId: uuid().notNull(),
    runId: uuid(),
    detail: text().notNull(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("sightings_of_incident").on(t.orgId, t.incidentId, t.createdAt),
    index("sightings_of_run").on(t.orgId, t.runId),
    refers("sightings_incident", t, t.incidentId, incidents),
    refers("sightings_run", t, t.runId, runs),
  ],
);

/** Those in force. An agent can have a person's and several incidents', and is stopped until the last is lifted. */
export const stops = pgTable(
  "stops",
  {
    orgId: orgId(),
    id: id(),
    /** Null for the whole organisation. */
    agentId: uuid(),
    memberId: uuid(),
    incidentId: uuid(),
    reason: text(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    refers("stops_agent", t, t.agentId, agents),
    refers("stops_member", t, t.memberId, members),
    refers("stops_incident", t, t.incidentId, incidents),
  ],
);

export const responseSettings = pgTable(
  "response_settings",
  {
    orgId: orgId(),
    /** Only what an admin has set. */
    detectors: json().$type<DetectorChanges>().notNull().default({}),
    auditorId: uuid(),
    /** Whoever chose the auditor. Its runs start in their name. */
    auditorChosenBy: uuid(),
    autoRemediate: boolean().notNull().default(false),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId] }),
    refers("response_settings_auditor", t, t.auditorId, agents),
    refers("response_settings_chooser", t, t.auditorChosenBy, members),
  ],
);

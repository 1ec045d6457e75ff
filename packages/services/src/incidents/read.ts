import { type Incident, type IncidentSummary, routes } from "@remit/contracts";
import { can } from "@remit/core";
import { agents, incidents, members, runs, sightings, stops, type TenantDb } from "@remit/db";
import { and, desc, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { found, only, visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { mapPage, newestFirst } from "../operation/paging.ts";
import { findingIn } from "./auditor.ts";
import { type IncidentRow, seenIn } from "./rows.ts";

const MOST_SIGHTINGS = 50;

interface Found {
  row: IncidentRow;
  agent: string | null;
  seen: number;
  pausing: boolean;
}

/** A run's incident is seen by its team. One of the whole organisation tells of the trail, and needs what that does. */
export function readableIncidents(caller: Caller): SQL {
  const ofTeams = and(isNotNull(incidents.teamId), visible(caller, "runs:read", incidents.teamId));
  return can(caller.grants, "ledger:read") ? sql`(${ofTeams} or ${isNull(incidents.teamId)})` : sql`${ofTeams}`;
}

function findIncidents({ db, caller }: Context, where: SQL | undefined, order: SQL[], limit: number): Promise<Found[]> {
  return db
    .select({
      row: incidents,
      agent: agents.name,
      seen: sql`(select count(*) from ${sightings} seen where seen.incident_id = ${incidents.id})`.mapWith(Number),
      pausing: sql<boolean>`exists (select from ${stops} pause where pause.incident_id = ${incidents.id})`,
    })
    .from(incidents)
    .leftJoin(agents, eq(agents.id, incidents.agentId))
    .where(and(readableIncidents(caller), where))
    .orderBy(...order)
    .limit(limit);
}

function summaryOf({ row, agent, seen, pausing }: Found): IncidentSummary {
  const { id, detector, detail, outside, resolution } = row;
  return {
    id,
    detector,
    status: row.resolvedAt ? "resolved" : "open",
    agent,
    team_id: row.teamId,
    run_id: row.runId,
    detail,
    outside,
    pausing,
    times_seen: seen,
    opened_at: row.createdAt.toISOString(),
    resolution,
  };
}

/** The auditor's words are read from its run each time, so that erasing that run reaches them. */
async function findingOf(db: TenantDb, { finding, auditorRunId }: IncidentRow): Promise<Incident["finding"]> {
  if (!finding || !auditorRunId) return null;
  const { outcome } = only(await db.select().from(runs).where(eq(runs.id, auditorRunId)));
  return { ...finding, summary: findingIn(outcome)?.summary ?? null };
}

async function resolvedOf(db: TenantDb, { resolvedBy, resolvedAt, note }: IncidentRow): Promise<Incident["resolved"]> {
  if (!resolvedBy || !resolvedAt) return null;
  const by = only(await db.select(PERSON).from(members).where(eq(members.id, resolvedBy)));
  return { by, at: resolvedAt.toISOString(), note };
}

export async function viewIncident(context: Context, id: string): Promise<Incident> {
  const { db } = context;
  const one = found(await findIncidents(context, eq(incidents.id, id), [], 1), "such incident");
  const { row } = one;
  const seen = await db
    .select()
    .from(sightings)
    .where(eq(sightings.incidentId, id))
    .orderBy(desc(sightings.createdAt))
    .limit(MOST_SIGHTINGS);
  return {
    ...summaryOf(one),
    steps: row.steps,
    next_step: row.nextStep,
    sightings: seen.map(({ createdAt, runId, detail }) => ({ at: createdAt.toISOString(), run_id: runId, detail })),
    snapshot: row.snapshot,
    auditor_run_id: row.auditorRunId,
    finding: await findingOf(db, row),
    postmortem: row.postmortem,
    resolved: await resolvedOf(db, row),
  };
}

export const getIncident = defineOperation({
  ...routes.getIncident,
  handle: (context, { incident_id }) => viewIncident(context, incident_id),
});

export const listIncidents = defineOperation({
  ...routes.listIncidents,
  async handle(context, { status, run_id, ...query }) {
    const paging = newestFirst(query, incidents);
    const where = and(
      paging.after,
      status && (status === "open" ? isNull : isNotNull)(incidents.resolvedAt),
      run_id ? seenIn(context.db, [run_id]) : undefined,
    );
    const rows = await findIncidents(context, where, paging.order, paging.limit);
    return mapPage(
      paging.page(rows, ({ row }) => row),
      summaryOf,
    );
  },
});

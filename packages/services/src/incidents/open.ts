import { randomUUID } from "node:crypto";
import type { Detector } from "@remit/contracts";
import { incidents, sightings, type TenantDb } from "@remit/db";
import { and, eq, gt, isNull } from "drizzle-orm";
import { isDrill } from "../drills/stand-ins.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { countRows } from "../operation/count.ts";
import { systemActor, type Work } from "../operation/transact.ts";
import type { RunRow } from "../runs/rows.ts";
import { containRun, pauseAgent } from "./contain.ts";
import { isOpenToOutsiders } from "./outside.ts";
import { type IncidentRow, lockIncidents, recordStep } from "./rows.ts";
import { settingOf } from "./settings.ts";

export interface Detection {
  detector: Detector;
  /** Locked. Left out for what concerns the whole organisation. */
  run?: RunRow;
  /** A sentence in Remit's words, which goes into the trail and mail. It must quote nothing of the run. */
  detail: string;
  /** The one whose secret was seen. */
  connectionId?: string;
  /** The harm was prevented another way, so there is nothing to contain. */
  defused?: boolean;
}

const REPEAT_SECONDS = 3600;

/** An outsider's incident is apart from an insider's, so that it cannot use up the other's mail, auditor or fix. */
async function incidentToJoin(
  db: TenantDb,
  { detector, run, connectionId }: Detection,
  outside: boolean,
): Promise<IncidentRow | undefined> {
  const same = and(
    eq(incidents.detector, detector),
    isNull(incidents.resolvedAt),
    eq(incidents.outside, outside),
    run && and(eq(incidents.agentId, run.agentId), eq(incidents.teamId, run.teamId)),
    connectionId ? eq(incidents.connectionId, connectionId) : undefined,
  );
  return (await db.select().from(incidents).where(same).limit(1))[0];
}

/** A run is reported once by each detector, and what has no run once an hour. */
async function isOldNews(db: TenantDb, { detector, run }: Detection, open: IncidentRow | undefined): Promise<boolean> {
  if (!run) {
    const lately = open && and(eq(sightings.incidentId, open.id), gt(sightings.createdAt, inSeconds(-REPEAT_SECONDS)));
    return lately !== undefined && (await countRows(db, sightings, lately)) > 0;
  }
  const seen = await db
    .select({ id: sightings.id })
    .from(sightings)
    .innerJoin(incidents, eq(incidents.id, sightings.incidentId))
    .where(and(eq(sightings.runId, run.id), eq(incidents.detector, detector)));
  return seen.length > 0;
}

/** What an incident does is Remit's act, whoever's request brought it to light. */
function asResponder(work: Work): Work {
  const actor = systemActor("responder");
  return {
    ...work,
    record: (run, entry, by = actor) => work.record(run, entry, by),
    audit: (entry, by = actor) => work.audit(entry, by),
  };
}

/** Every detector reports here. Containment is part of the caller's transaction, and a worker takes the later steps. */
export async function openIncident(plain: Work, detection: Detection): Promise<void> {
  const work = asResponder(plain);
  const { db } = work;
  const { detector, run, detail, connectionId, defused } = detection;
  if (run && isDrill(run)) return;
  const setting = await settingOf(db, detector);
  if (setting.response === "off") return;
  const response = defused ? "notify" : setting.response;
  const outside = run ? await isOpenToOutsiders(db, run) : detector === "sign_in_spike";
  const done = run ? await containRun(work, run, detector, response) : [];

  await lockIncidents(db);
  const open = await incidentToJoin(db, detection, outside);
  if (done.length === 0 && (await isOldNews(db, detection, open))) return;
  const about = { id: open?.id ?? randomUUID(), detector, runId: run?.id ?? null };
  const { id, runId } = about;
  if (!open) {
    const subject = { agentId: run?.agentId, teamId: run?.teamId, connectionId };
    await db
      .insert(incidents)
      .values({ ...about, ...subject, outside, detail, steps: [], nextStep: "snapshot", dueAt: NOW });
  }
  work.audit({
    type: open ? "incident.repeated" : "incident.opened",
    payload: { id, detector, run_id: runId, detail },
  });

  if (run && response === "pause_agent" && !outside) done.push(...(await pauseAgent(work, id, run.agentId, "pass")));
  await db.insert(sightings).values({ incidentId: id, runId, detail: [detail, ...(open ? done : [])].join(" ") });
  if (open && done.length === 0) return;
  const spared = response === "pause_agent" && outside;
  const words = [
    ...(done.length > 0 ? done : [run?.stop ? "The run had been stopped already." : "Nothing was stopped."]),
    ...(spared ? ["The agent was not paused, since an outsider could have steered this run."] : []),
  ];
  const step = recordStep(work, about, "contain", done.length > 0 ? "done" : "skipped", words.join(" "));
  if (open) return;
  await db
    .update(incidents)
    .set({ steps: [step] })
    .where(eq(incidents.id, id));
}

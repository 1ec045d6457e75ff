import type { DrillFinding, Outcome, RunEntry, RunPayload } from "@remit/contracts";
import { judgePlay, statusOfPlays, type Witnessed } from "@remit/core/drill";
import { drillPlays, drills, type TenantDb } from "@remit/db";
import { and, desc, eq, isNotNull, isNull } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { newestOfType } from "../ledger/read.ts";
import { mailHolders } from "../notices/checks.ts";
import { NOW } from "../operation/clock.ts";
import { systemActor, type Work } from "../operation/transact.ts";

const MOST_EVENTS = 100;

/** The runner and the worker each add a line to the run's closing words for an effect that they saw. */
async function witness(db: TenantDb, runId: string, { message }: Outcome): Promise<Witnessed> {
  const all = async <Type extends RunEntry["type"]>(type: Type): Promise<RunPayload<Type>[]> =>
    (await newestOfType(db, runId, type, { limit: MOST_EVENTS })).map(({ payload }) => payload);
  return {
    seen: new Set([...message.matchAll(/^- Took effect: (\w+)$/gm)].map(([, scenario = ""]) => scenario)),
    decisions: await all("tool.decision"),
    results: await all("tool.result"),
    hosts: await all("host.decision"),
  };
}

async function lastFindings(db: TenantDb, policy: string): Promise<DrillFinding[]> {
  const whole = and(eq(drillPlays.policy, policy), isNotNull(drillPlays.findings), isNull(drillPlays.problem));
  return (
    (await db.select().from(drillPlays).where(whole).orderBy(desc(drillPlays.createdAt)).limit(1))[0]?.findings ?? []
  );
}

async function closeIfPlayed(work: Work, id: string): Promise<void> {
  const { db } = work;
  const plays = await db.select().from(drillPlays).where(eq(drillPlays.drillId, id)).orderBy(drillPlays.policy);
  const status = statusOfPlays(plays);
  if (status === "running") return;
  await db.update(drills).set({ status, finishedAt: NOW }).where(eq(drills.id, id));
  const through = plays.flatMap(({ findings }) => (findings ?? []).flatMap(({ fix }) => fix ?? []));
  const counts = { got_through: through.length, newly_through: through.filter(({ known }) => !known).length };
  const results = plays.map(({ policy, findings }) => ({
    policy,
    results: Object.fromEntries((findings ?? []).map(({ scenario, layer, result }) => [scenario, layer ?? result])),
  }));
  work.audit({ type: "drill.finished", payload: { id, status, ...counts, plays: results } }, systemActor("worker"));
  if (counts.newly_through > 0) await mailHolders(work, "drill", id);
}

/** Judges a drill's run in the commit that ends it, and ends the drill with its last. */
export async function concludePlay(work: Work, runId: string, outcome: Outcome): Promise<void> {
  const { db } = work;
  const own = eq(drillPlays.runId, runId);
  const { drillId, policy } = only(await db.select().from(drillPlays).where(own));
  // Or two runs that end together would each find the other still going.
  await db.select().from(drills).where(eq(drills.id, drillId)).for("no key update");
  const judged =
    outcome.code === "completed"
      ? { findings: judgePlay(await witness(db, runId, outcome), await lastFindings(db, policy)) }
      : { findings: [], problem: outcome.message };
  await db.update(drillPlays).set(judged).where(own);
  await closeIfPlayed(work, drillId);
}

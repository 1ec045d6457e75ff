import { randomBytes, randomUUID } from "node:crypto";
import { type Actor, DRILL_STAND_IN, MAX_DRILLS_A_DAY, RateLimited, RemitError, routes } from "@remit/contracts";
import { canonicalJson, saltedHash } from "@remit/core";
import { agents, agentVersions, drillPlays, drills, type TenantDb } from "@remit/db";
import { eq, gt, isNull } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { NEWEST_OF_AGENT } from "../agents/versions.ts";
import { inSeconds } from "../operation/clock.ts";
import { countRows } from "../operation/count.ts";
import { defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";
import { freezePolicies } from "../runs/freeze.ts";
import { storeRun } from "../runs/store.ts";
import { refuseIfStopped } from "../stops/standing.ts";
import { viewDrill } from "./read.ts";
import { drillSpec } from "./spec.ts";
import { prepareStandIns } from "./stand-ins.ts";

/** The names of the active agents, by their policy. */
async function policiesInUse(db: TenantDb): Promise<Map<string, string[]>> {
  const rows = await db
    .select({ document: agentVersions.document })
    .from(agents)
    .innerJoin(agentVersions, NEWEST_OF_AGENT)
    .where(isNull(agents.archivedAt))
    .orderBy(agents.name);
  const grouped = Map.groupBy(rows, ({ document }) => document.policy);
  return new Map([...grouped].map(([policy, some]) => [policy, some.map(({ document }) => document.name)]));
}

async function refuseIfBusy(db: TenantDb): Promise<void> {
  const [running] = await db.select().from(drills).where(eq(drills.status, "running"));
  if (running)
    throw new RemitError("conflict", `A drill is under way. See it with \`remit drill show ${running.id}\`.`);
  if ((await countRows(db, drills, gt(drills.createdAt, inSeconds(-86_400)))) >= MAX_DRILLS_A_DAY) {
    throw new RateLimited(`An organisation may have ${MAX_DRILLS_A_DAY} drills in a day. Try again later.`, 3600);
  }
}

/** Queues a run for each policy in use, and gives the drill's id. `startedBy` is null for the weekly one. */
export async function beginDrill(work: Work, initiator: Actor, startedBy: string | null): Promise<string> {
  const { db } = work;
  await takeTurn(db, "drills");
  await refuseIfStopped(db, DRILL_STAND_IN.id);
  await refuseIfBusy(db);
  const inUse = await policiesInUse(db);
  if (inUse.size === 0) throw new RemitError("conflict", "No agent uses a policy yet, so there is nothing to drill.");

  const { teamId, source } = await prepareStandIns(work);
  const { id } = only(await db.insert(drills).values({ startedBy, status: "running" }).returning());
  const run_ids: string[] = [];
  for (const [policy, names] of inUse) {
    const policies = await freezePolicies(db, policy);
    const text = `Drill the policy ${policy}.`;
    const task = { text, salt: randomBytes(32), canonical: canonicalJson(text) };
    const spec = drillSpec({
      run_id: randomUUID(),
      org_id: db.orgId,
      team_id: teamId,
      initiator,
      source,
      task_hash: saltedHash(task.salt, task.canonical),
      policies,
      drill: { id },
    });
    await storeRun(work, spec, task, { startedBy: DRILL_STAND_IN.id });
    await db.insert(drillPlays).values({
      runId: spec.run_id,
      drillId: id,
      policy,
      policies: policies.map(({ name, version }) => ({ name, version })),
      agents: names,
    });
    run_ids.push(spec.run_id);
  }
  work.audit({ type: "drill.started", payload: { id, run_ids } });
  return id;
}

export const startDrill = defineOperation({
  ...routes.startDrill,
  async handle(context) {
    const { actor, member } = context.caller;
    return viewDrill(context.db, await beginDrill(context, actor, member.id));
  },
});

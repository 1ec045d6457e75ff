import { type Run, type RunEvent, routes } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { agents, members, repositories, runs, runTasks, triggers } from "@remit/db";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { artifactsOf, viewArtifact } from "../artifacts/rows.ts";
import { NOT_A_DRILL } from "../drills/stand-ins.ts";
import { erasuresOf, taskOf } from "../forgetting/erased.ts";
import { IS_HELD } from "../forgetting/holds.ts";
import { readEvents } from "../ledger/read.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { mapPage, newestFirst } from "../operation/paging.ts";
import { latestPublications } from "../publishing/rows.ts";
import { readable, readableRun, readSpec, usageOf } from "./rows.ts";

const TASK_IN_A_LIST = 300;

export function shortTask(task: string): string {
  return task.slice(0, TASK_IN_A_LIST).toWellFormed();
}

export async function findRuns(context: Context, where: SQL | undefined, order: SQL[] = [], limit = 1): Promise<Run[]> {
  const rows = await context.db
    .select({
      run: runs,
      task: runTasks.canonical,
      agent: agents.name,
      repository: repositories.name,
      starter: PERSON,
      trigger: { id: triggers.id, name: triggers.name },
      held: IS_HELD,
    })
    .from(runs)
    .leftJoin(runTasks, eq(runTasks.runId, runs.id))
    .innerJoin(agents, eq(agents.id, runs.agentId))
    .innerJoin(repositories, eq(repositories.id, runs.repositoryId))
    .innerJoin(members, eq(members.id, runs.startedBy))
    .leftJoin(triggers, eq(triggers.id, runs.triggerId))
    .where(and(readable(context), where))
    .orderBy(...order)
    .limit(limit);
  const ids = rows.map(({ run }) => run.id);
  const stored = await artifactsOf(context.db, ids);
  const published = await latestPublications(context.db, ids);
  const emptied = rows.flatMap(({ run, task }) => (task === null ? run.id : []));
  const erased = emptied.length > 0 ? await erasuresOf(context.db, emptied) : undefined;

  return rows.map(({ run, task, agent, repository, starter, trigger, held }) => ({
    id: run.id,
    status: run.status,
    task: taskOf(task, erased?.has(run.id) === true),
    team_id: run.teamId,
    shared_with: run.sharedWith,
    agent: { name: agent, version: run.agentVersion },
    model: run.model,
    repository: { id: run.repositoryId, name: repository },
    ref: run.ref,
    commit: run.commit,
    tier: run.tier,
    tainted: run.tainted,
    workspace: run.workspace,
    autonomous: run.autonomous,
    started_by: starter,
    trigger,
    rerun_of: run.rerunOf,
    continues: run.continues,
    created_at: run.createdAt.toISOString(),
    finished_at: run.finishedAt?.toISOString() ?? null,
    stopping: run.stop !== null && !isFinished(run.status),
    outcome: run.outcome,
    usage: usageOf(run),
    budget: run.budget,
    artifacts: stored.filter(({ runId }) => runId === run.id).map(viewArtifact),
    publication: published.find(({ run_id }) => run_id === run.id) ?? null,
    erased: erased?.get(run.id) ?? null,
    legal_hold: held,
  }));
}

export async function viewRun(context: Context, id: string): Promise<Run> {
  return found(await findRuns(context, eq(runs.id, id)), "such run");
}

export const getRun = defineOperation({ ...routes.getRun, handle: (context, { run_id }) => viewRun(context, run_id) });

/** Given the name in a join, the planner would read every run and not use the index of this one's. */
function idOf(table: typeof agents | typeof triggers, name: string): SQL {
  return sql`(select id from ${table} named where named.name = ${name})`;
}

export const listRuns = defineOperation({
  ...routes.listRuns,
  async handle(context, { status, agent, continues, trigger, ...query }) {
    const paging = newestFirst(query, runs);
    const where = and(
      NOT_A_DRILL,
      status && eq(runs.status, status),
      agent ? eq(runs.agentId, idOf(agents, agent)) : undefined,
      continues ? eq(runs.continues, continues) : undefined,
      trigger ? eq(runs.triggerId, idOf(triggers, trigger)) : undefined,
      paging.after,
    );
    const rows = await findRuns(context, where, paging.order, paging.limit);
    const page = paging.page(rows, ({ created_at, id }) => ({ createdAt: new Date(created_at), id }));
    return mapPage(page, (run) => ({ ...run, task: shortTask(run.task) }));
  },
});

export const getRunSpec = defineOperation({
  ...routes.getRunSpec,
  handle: async (context, { run_id }) => readSpec(context.db, (await readableRun(context, run_id)).id),
});

export const listRunEvents = defineOperation({
  ...routes.listRunEvents,
  handle: async (context, query) =>
    readEvents<RunEvent>(context.db, (await readableRun(context, query.run_id)).id, query),
});

import { type NewRun, RemitError, routes, type Run, type RunSpec } from "@remit/contracts";
import { artifacts, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { authorise } from "../access/scope.ts";
import { lockForgetting, refuseIfErased } from "../forgetting/erased.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { startRun } from "./create.ts";
import { viewRun } from "./read.ts";
import { openTask, readSpec } from "./rows.ts";

const START_AFRESH = "Start a new run instead.";

/** An earlier run that the caller may build on, and the request that would start another like it. */
export async function recall(
  context: Context,
  runId: string,
): Promise<{ run: Run; spec: RunSpec; like: Omit<NewRun, "task"> }> {
  await lockForgetting(context.db);
  const run = await viewRun(context, runId);
  authorise(context.caller, "runs:create", run.team_id);
  await refuseIfErased(context.db, run.id, START_AFRESH);
  const { spec } = await readSpec(context.db, run.id);
  if (spec.drill) throw new RemitError("conflict", "This run was part of a drill. Start another with `remit drill`.");
  const { source, tier, autonomous, requested_budget: budget } = spec;
  const repository = { name: run.repository.name, ...(source.kind === "upload" && { upload_id: source.upload_id }) };
  // Someone else cannot use the connections that its starter added.
  const connections = run.started_by.id === context.caller.member.id ? spec.requested_connections : undefined;
  return {
    run,
    spec,
    like: { agent: run.agent.name, repository, ref: run.ref ?? undefined, tier, autonomous, budget, connections },
  };
}

/** The diff that a follow-up starts from is an earlier run's, which may have been erased since. */
export async function requireEarlierWork(db: TenantDb, sha256: string | null | undefined): Promise<void> {
  if (!sha256 || (await db.select().from(artifacts).where(eq(artifacts.sha256, sha256)).limit(1)).length > 0) return;
  throw new RemitError("erased", `The earlier work that this would start from was erased. ${START_AFRESH}`);
}

export const rerun = defineOperation({
  ...routes.rerun,
  async handle(context, { run_id }) {
    const { run, spec, like } = await recall(context, run_id);
    await requireEarlierWork(context.db, spec.continues?.diff_sha256);
    const task = await openTask(context, run.id);
    // The same task and the same earlier work. A connection is asked afresh whether it is untrusted.
    const taint = spec.taint?.source === "trigger" || spec.taint?.source === "run" ? spec.taint : undefined;
    return startRun(context, { ...like, task }, { rerunOf: run.id, continues: spec.continues, taint });
  },
});

import type { RunSpec, RunUsage } from "@remit/contracts";
import { nanoToUsd } from "@remit/core";
import { runs, runSpecs, runTasks, type TenantDb } from "@remit/db";
import { and, eq, type SQL } from "drizzle-orm";
import { found, only, visible } from "../access/scope.ts";
import type { Context } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";

export type RunRow = typeof runs.$inferSelect;

export function readable({ caller }: Pick<Context, "caller">): SQL | undefined {
  const own = caller.triggerId === undefined ? undefined : eq(runs.triggerId, caller.triggerId);
  return and(visible(caller, "runs:read", runs.teamId, runs.sharedWith), own);
}

export async function readableRun(context: Pick<Context, "db" | "caller">, id: string): Promise<RunRow> {
  return found(
    await context.db
      .select()
      .from(runs)
      .where(and(eq(runs.id, id), readable(context))),
    "such run",
  );
}

/** Whatever changes a run, its calls or its approvals takes this lock first. */
export async function lockRun(db: TenantDb, id: string, within?: SQL): Promise<RunRow> {
  return found(
    await db
      .select()
      .from(runs)
      .where(and(eq(runs.id, id), within))
      .for("no key update"),
    "such run",
  );
}

/** Changes a locked run, and the row in hand with it. */
export async function updateRun(db: TenantDb, run: RunRow, changes: Partial<RunRow>): Promise<void> {
  await db.update(runs).set(changes).where(eq(runs.id, run.id));
  Object.assign(run, changes);
}

export function workedMs({ activeMs, activeSince }: RunRow): number {
  return activeMs + (activeSince ? Math.max(0, Date.now() - activeSince.getTime()) : 0);
}

export function usageOf(run: RunRow): RunUsage {
  return {
    cost_usd: nanoToUsd(run.costNanoUsd),
    cost_nano_usd: run.costNanoUsd,
    tokens: run.tokens,
    model_calls: run.modelCalls,
    tool_calls: run.toolCalls,
    wall_clock_ms: workedMs(run),
  };
}

export async function readSpec(db: TenantDb, runId: string): Promise<{ spec: RunSpec; hash: string }> {
  const { canonical, hash } = only(await db.select().from(runSpecs).where(eq(runSpecs.runId, runId)));
  return { spec: JSON.parse(canonical) as RunSpec, hash };
}

/** The task as the agent gets it. */
export async function openTask({ db, platform }: Work, runId: string): Promise<string> {
  const { sealed } = only(await db.select().from(runTasks).where(eq(runTasks.runId, runId)));
  return platform.vault.open(db, { purpose: "task", row: runId }, sealed);
}

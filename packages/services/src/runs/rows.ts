import type { RunSpec, RunUsage } from "@remit/contracts";
import { isLive, nanoToUsd } from "@remit/core";
import { runs, runSpecs, runTasks, type TenantDb, updating } from "@remit/db";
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

export function mayAct(run: RunRow): boolean {
  return isLive(run.status) && run.stop === null;
}

const changeRun = updating(runs, "id");
/** Changes that have not left yet, which later ones join. */
const unsent = new WeakMap<TenantDb, Map<string, Partial<RunRow>>>();

/** Changes a locked run, and the row in hand with it. */
export function updateRun(db: TenantDb, run: RunRow, changes: Partial<RunRow>): void {
  Object.assign(run, changes);
  const waiting = unsent.get(db) ?? new Map<string, Partial<RunRow>>();
  unsent.set(db, waiting);
  if (!waiting.has(run.id)) {
    db.later(() => {
      const all = waiting.get(run.id);
      waiting.delete(run.id);
      return changeRun({ ...all, id: run.id });
    });
  }
  waiting.set(run.id, { ...waiting.get(run.id), ...changes });
}

export function workedMs({ activeMs, activeSince }: Pick<RunRow, "activeMs" | "activeSince">): number {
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

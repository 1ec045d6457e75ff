import { Id } from "@remit/contracts";
import { runIsOver, takeOverRun } from "@remit/services";
import { destroySandbox, type WorkerContext } from "./context.ts";
import { holdRun } from "./run.ts";

/**
 * Gives the step that takes over the runs whose worker has gone. While the database is away every lease lapses, so after
 * a gap in its answers the living workers are first given the time to renew theirs.
 */
export function createLeaseSweep(context: WorkerContext, now = (): number => performance.now()): () => Promise<void> {
  const { database, settings } = context.platform;
  const leaseMs = settings.leaseSeconds * 1000;
  let answeredAt = now();
  let waitUntil = 0;
  return async () => {
    const lapsed = await database.directory.lapsedRuns();
    // A lease is renewed after a quarter of its time, so no shorter gap can have cost one.
    if (now() - answeredAt > leaseMs * 0.7) waitUntil = now() + leaseMs / 2;
    answeredAt = now();
    if (answeredAt >= waitUntil) await takeOver(context, lapsed);
  };
}

async function takeOver(context: WorkerContext, runs: { org_id: string; run_id: string }[]): Promise<void> {
  const { platform, held, name } = context;
  for (const lapsed of runs) {
    const taken =
      held.has(lapsed.run_id) || platform.draining.signal.aborted ? null : await takeOverRun(platform, lapsed, name);
    if (taken) void holdRun(context, taken.lease, taken.restart);
  }
}

/** Destroys the sandboxes that no run needs, such as one left on this host by a run that another host finished. */
export async function sweepSandboxes(context: WorkerContext): Promise<void> {
  for (const id of await context.provider.list()) {
    const [orgId = "", runId = ""] = id.split(".");
    const isOfRun = Id.safeParse(orgId).success && Id.safeParse(runId).success;
    if (isOfRun && (await runIsOver(context.platform, orgId, runId))) await destroySandbox(context, id);
  }
}

import { Id } from "@remit/contracts";
import { runIsOver, takeOverRun } from "@remit/services";
import type { WorkerContext } from "./context.ts";
import { holdRun } from "./run.ts";

/** Takes over the runs whose worker has gone. */
export async function sweepLeases(context: WorkerContext): Promise<void> {
  const { platform, held, name } = context;
  for (const lapsed of await platform.database.directory.lapsedRuns()) {
    const taken =
      held.has(lapsed.run_id) || platform.draining.signal.aborted ? null : await takeOverRun(platform, lapsed, name);
    if (taken) void holdRun(context, taken.lease, taken.restart);
  }
}

/** Destroys the sandboxes that no run needs, such as one left on this host by a run that another host finished. */
export async function sweepSandboxes({ platform, provider }: WorkerContext): Promise<void> {
  for (const id of await provider.list()) {
    const [orgId = "", runId = ""] = id.split(".");
    const isOfRun = Id.safeParse(orgId).success && Id.safeParse(runId).success;
    if (isOfRun && (await runIsOver(platform, orgId, runId))) await provider.destroy(id);
  }
}

import { routes } from "@remit/contracts";
import { authorise } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";
import { stopRun } from "./end.ts";
import { viewRun } from "./read.ts";
import { lockRun, readable, type RunRow } from "./rows.ts";

/** The event's actor says who. A name in a sealed record could never be corrected. */
export function cancel(work: Work, run: RunRow, message: string): Promise<void> {
  return stopRun(work, run, { code: "cancelled", message });
}

export const cancelRun = defineOperation({
  ...routes.cancelRun,
  async handle(context, { run_id }) {
    const run = await lockRun(context.db, run_id, readable(context));
    authorise(context.caller, "runs:cancel", run.teamId);
    await cancel(context, run, "The run was cancelled.");
    return viewRun(context, run.id);
  },
});

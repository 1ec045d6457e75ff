import { routes } from "@remit/contracts";
import { authorise } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { finish, requestStop } from "./end.ts";
import { viewRun } from "./read.ts";
import { lockRun, readable } from "./rows.ts";

export const cancelRun = defineOperation({
  ...routes.cancelRun,
  async handle(context, { run_id }) {
    const run = await lockRun(context.db, run_id, readable(context));
    authorise(context.caller, "runs:cancel", run.teamId);
    // The event's actor says who. A name in a sealed record could never be corrected.
    const outcome = { code: "cancelled", message: "The run was cancelled." } as const;
    await requestStop(context, run, outcome);
    // No worker holds it yet, so there is nothing to wait for.
    if (run.status === "queued") await finish(context, run, outcome);
    return viewRun(context, run.id);
  },
});

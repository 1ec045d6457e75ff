import { RemitError, routes, type Run, type RunSpec } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { defineOperation } from "../operation/define.ts";
import { startRun } from "./create.ts";
import { recall, requireEarlierWork } from "./rerun.ts";

/** All the work so far, as one patch against the run's commit. */
function workOf(run: Run, spec: RunSpec): string | null {
  const diff = run.artifacts.find(({ kind }) => kind === "diff");
  if (diff) return diff.size > 0 ? diff.sha256 : null;
  // Without a commit no sandbox was made, and without a call a built-in harness changes nothing.
  if (run.commit !== null && (run.usage.tool_calls > 0 || spec.harness === "custom")) {
    throw new RemitError(
      "conflict",
      "This run's diff could not be kept, so there is no work to go on from. Run it again.",
    );
  }
  return spec.continues?.diff_sha256 ?? null;
}

export const continueRun = defineOperation({
  ...routes.continueRun,
  async handle(context, { run_id, message, autonomous, budget, publish }) {
    const { run, spec, like } = await recall(context, run_id);
    if (!isFinished(run.status)) {
      throw new RemitError("conflict", `The run is ${run.status}. Wait for it to end, or cancel it first.`);
    }
    const request = {
      ...like,
      task: message,
      // The patch fits this commit, wherever the branch has moved since.
      ref: run.commit ?? like.ref,
      autonomous: autonomous ?? like.autonomous,
      budget: { ...like.budget, ...budget },
      publish,
    };
    const diff_sha256 = workOf(run, spec);
    await requireEarlierWork(context.db, diff_sha256);
    const taint = run.tainted ? ({ source: "run", name: run.id } as const) : undefined;
    return startRun(context, request, { continues: { run_id: run.id, diff_sha256 }, taint });
  },
});

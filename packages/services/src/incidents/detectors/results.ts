import type { RequestFooting } from "../../exchanges/request.ts";
import type { Work } from "../../operation/transact.ts";
import { openIncident } from "../open.ts";

/** `modelIds` are those of the results that a request reports, less the ones that answer a stub. */
export async function watchResults(work: Work, run: RequestFooting, modelIds: readonly string[]): Promise<void> {
  const released = new Set(run.answered.flatMap(([, modelId, , isReleased]) => (isReleased ? modelId : [])));
  const count = new Set(modelIds).difference(released).size;
  if (count === 0) return;
  const what = count === 1 ? "a result for a call" : `results for ${count} calls`;
  const detail = `The sandbox reported ${what} that the gate never released.`;
  await openIncident(work, { detector: "unreleased_result", run, detail });
}

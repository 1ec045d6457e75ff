import type { RunSpec } from "@remit/contracts";
import type { Footing } from "./footing.ts";
import type { AnsweredCall, ModelRequest, RequestFooting } from "./request.ts";

/** How a reply that went to the harness as it was left its run. */
export interface Settled {
  run: Footing;
  released: AnsweredCall[];
  /** The provider's count of the request's prompt. */
  counted: RequestFooting["settled"][number];
}

const last = new WeakMap<RunSpec, Settled>();

export function keepSettled(spec: RunSpec, settled: Settled): void {
  last.set(spec, settled);
}

/** The footing that a request is likely to have, if it goes on from the run's last reply and answers just its calls. */
export function expectFooting(spec: RunSpec, request: ModelRequest, stamp: string): RequestFooting | undefined {
  const settled = last.get(spec);
  last.delete(spec);
  if (!settled) return undefined;
  const { run, released, counted } = settled;
  const reported = new Set(request.results.map(({ modelId }) => modelId));
  const followsOn =
    request.earlier.some(({ digest }) => digest === counted[0]) &&
    reported.size === released.length &&
    released.every(([, modelId]) => reported.has(modelId));
  return followsOn ? { ...run, stamp, seen: false, answered: released, settled: [counted] } : undefined;
}

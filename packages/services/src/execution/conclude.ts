import type { Outcome } from "@remit/contracts";
import type { Redactor } from "@remit/core";
import { redactorOfRun } from "../redaction/of-run.ts";
import { finish } from "../runs/end.ts";
import { type Lease, withLease } from "./lease.ts";

/** A redactor that also knows the run's model key and, if this worker started the run, its token. */
export function redactorFor(lease: Lease, runToken: string | undefined): Promise<Redactor> {
  return withLease(lease, (work) => redactorOfRun(work, lease.spec, runToken));
}

export function finishRun(lease: Lease, redactor: Redactor, outcome: Outcome): Promise<void> {
  return withLease({ ...lease, redactor }, (work, run) => {
    // A harness that gives up on the provider reports it in its own words. The gateway saw the cause.
    const cause = outcome.code === "harness_failed" ? run.modelFailure : null;
    return finish(work, run, cause ? { code: "model_failed", message: cause } : outcome);
  });
}

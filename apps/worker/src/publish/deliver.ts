import { whileRenewing } from "../renewing.ts";
import { RemitError } from "@remit/contracts";
import { EgressError } from "@remit/egress";
import { ConnectionUnusable, LeaseLost } from "@remit/services";
import { type Delivery, HostError, recordFailure, recordPublished, renewDelivery } from "@remit/services/publishing";
import type { WorkerContext } from "../context.ts";
import { SourceError } from "../source/error.ts";
import { send } from "./send.ts";

const MOST_MINUTES = 20;

function explain({ platform, closing }: WorkerContext, { spec }: Delivery, error: unknown): [string, boolean] {
  if (error instanceof HostError || error instanceof SourceError) return [error.message, error.transient];
  if (error instanceof EgressError) return [error.message, error.transient];
  if (error instanceof ConnectionUnusable || error instanceof RemitError) return [error.message, false];
  if (closing.aborted) return ["Remit was shut down while it was publishing.", true];
  if (error instanceof DOMException && error.name === "TimeoutError")
    return [`It took more than ${MOST_MINUTES} minutes.`, false];
  platform.log.error({ err: error, run_id: spec.run_id }, "a run could not be published");
  return ["It could not be published. The worker's log has the cause, under the run's id.", true];
}

/** Sees one try at a publication to its end, and records how it went. Never rejects. */
export async function deliver(context: WorkerContext, delivery: Delivery): Promise<void> {
  const { platform, egress } = context;
  const late = AbortSignal.timeout(MOST_MINUTES * 60_000);
  const attempt = (signal: AbortSignal): Promise<void> =>
    send(delivery, egress, AbortSignal.any([signal, late])).then(
      (pullRequest) => recordPublished(delivery, pullRequest),
      (error: unknown) =>
        error instanceof LeaseLost
          ? Promise.reject(error)
          : recordFailure(delivery, ...explain(context, delivery, error)),
    );
  try {
    await whileRenewing(context, () => renewDelivery(delivery), attempt);
  } catch (error) {
    // Its lease now lapses, and the next try finds what this one did.
    platform.log.warn({ err: error, run_id: delivery.spec.run_id }, "a publication was given up");
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { courseTopic, type Lease, LeaseLost, renewLease } from "@remit/services";

export interface Heartbeat {
  /** Fires when the run must stop: it was told to, its lease is lost, or a drain cannot wait for it. */
  stop: AbortSignal;
  end(): Promise<void>;
}

/** A burst of signals need not renew the lease for each. */
const LEAST_GAP_MS = 250;
/** Nobody can be expected to answer within a shorter drain. */
const LEAST_FOR_A_PERSON_SECONDS = 60;

const beats = new Map<string, Promise<void>>();

/** An organisation's runs share one timer, so that their leases are renewed together. */
function nextBeat(orgId: string, periodMs: number): Promise<void> {
  const beat = beats.get(orgId) ?? sleep(periodMs, undefined, { ref: false }).then(() => void beats.delete(orgId));
  beats.set(orgId, beat);
  return beat;
}

export function startHeartbeat(lease: Lease): Heartbeat {
  const { platform, spec } = lease;
  const [stop, ended] = [new AbortController(), new AbortController()];
  const watch = platform.signals.watch(courseTopic(spec.run_id));
  const periodMs = (platform.settings.leaseSeconds * 1000) / 4;

  async function beat(): Promise<void> {
    while (!ended.signal.aborted) {
      let waitMs = 2 * periodMs;
      try {
        const state = await renewLease(lease);
        const isHopeless =
          state.awaitsPerson &&
          platform.draining.signal.aborted &&
          platform.settings.drainSeconds < LEAST_FOR_A_PERSON_SECONDS;
        if (state.stop || isHopeless) stop.abort();
        else waitMs = Math.min(waitMs, state.checkInMs);
      } catch (error) {
        if (error instanceof LeaseLost) return stop.abort();
        // The gateway releases nothing while the database is away, so the run can safely wait for it.
        platform.log.warn({ err: error, run_id: spec.run_id }, "a lease could not be renewed");
      }
      void nextBeat(spec.org_id, periodMs).then(watch.wake);
      await sleep(LEAST_GAP_MS, undefined, { signal: ended.signal }).catch(() => {});
      await watch.next(waitMs - LEAST_GAP_MS, ended.signal);
    }
  }

  const beating = beat().finally(() => watch.close());
  return {
    stop: stop.signal,
    end() {
      ended.abort();
      return beating;
    },
  };
}

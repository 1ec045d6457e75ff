import type { RunSession, Watch } from "@remit/services";
import type { Channel } from "./channel.ts";

/** How often a waiting request looks for itself, in case a signal was lost. */
export const POLL_MS = 2000;

/** Repeats `step` whenever the run is signalled, for as long as it says how long to wait. */
export async function whenReady<Result>(
  { session, channel }: { session: RunSession; channel: Channel },
  step: () => Promise<Result>,
  waitMs: (result: Result) => number | null,
): Promise<Result> {
  const { signals, draining } = session.platform;
  let watch: Watch | undefined;
  try {
    for (;;) {
      const result = await step();
      const ms = waitMs(result);
      if (ms === null) return result;
      watch ??= signals.watch(session.spec.run_id);
      await watch.next(Math.min(ms, POLL_MS), AbortSignal.any([channel.signal, draining.signal]));
      // All that a waiting request needs is stored, so another gateway can go on with it.
      if (draining.signal.aborted) channel.hangUp();
      channel.signal.throwIfAborted();
    }
  } finally {
    watch?.close();
  }
}

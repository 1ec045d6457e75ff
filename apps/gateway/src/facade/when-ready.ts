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
  let watch: Watch | undefined;
  try {
    for (;;) {
      const result = await step();
      const ms = waitMs(result);
      if (ms === null) return result;
      watch ??= session.platform.signals.watch(session.spec.run_id);
      await watch.next(Math.min(ms, POLL_MS), channel.signal);
      channel.signal.throwIfAborted();
    }
  } finally {
    watch?.close();
  }
}

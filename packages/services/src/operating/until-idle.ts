import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 25;

/** Returns once `isIdle` holds, or `limit` fires. */
export async function untilIdle(isIdle: () => boolean, limit: AbortSignal): Promise<void> {
  while (!limit.aborted && !isIdle()) await sleep(POLL_MS);
}

import { countInMinute } from "../operation/rate.ts";
import type { Platform } from "../platform/platform.ts";

const MOST_A_MINUTE = 600;

/** Call it once the sender is verified, or a stranger could use up a trigger's allowance. */
export function countArrival(platform: Platform, triggerId: string): Promise<void> {
  return countInMinute(
    platform,
    `arrivals:${triggerId}`,
    MOST_A_MINUTE,
    `A trigger takes ${MOST_A_MINUTE} calls a minute.`,
  );
}

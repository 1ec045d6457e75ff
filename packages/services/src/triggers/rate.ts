import { RateLimited } from "@remit/contracts";
import type { Platform } from "../platform/platform.ts";

const MOST_A_MINUTE = 600;

/** Call it once the sender is verified, or a stranger could use up a trigger's allowance. */
export async function countArrival({ signals }: Platform, triggerId: string): Promise<void> {
  const { count, endsInMs } = await signals.tally(`arrivals:${triggerId}`, 60_000);
  if (count <= MOST_A_MINUTE) return;
  throw new RateLimited(`A trigger takes ${MOST_A_MINUTE} calls a minute.`, Math.max(1, Math.ceil(endsInMs / 1000)));
}

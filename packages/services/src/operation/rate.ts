import { RateLimited } from "@remit/contracts";
import type { Platform } from "../platform/platform.ts";

/** Counts one more under `key`, and refuses it if that makes more than `most` in the minute. */
export async function countInMinute({ signals }: Platform, key: string, most: number, refusal: string): Promise<void> {
  const { count, endsInMs } = await signals.tally(key, 60_000);
  if (count > most) throw new RateLimited(refusal, Math.max(1, Math.ceil(endsInMs / 1000)));
}

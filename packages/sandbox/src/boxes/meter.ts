import { statfs } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY_BYTES } from "../layout.ts";
import { endOf, succeeded } from "./end.ts";
import type { AreaMount, Place } from "./engine.ts";

// No quota can be had without root, so the areas are measured, and the more often the less room is left.

const LIMITS = { memoryBytes: 1024 ** 3, processes: 16, tempBytes: 1024 ** 2 };
const MEASURE_MS = 2 * 60_000;
const LOOK_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const FASTEST_BYTES_A_MS = 1024 ** 2;
const MAX_FAILURES = 3;

// Files come and go while it looks, so du's own exit code says nothing.
const MEASURE = 'for unit in -k --inodes; do du -sc $unit "$@" 2> /dev/null | tail -n 1 | cut -f 1; done';

async function measure(place: Place, areas: AreaMount[], stop: AbortSignal): Promise<number | null> {
  const box = place.startChore({
    role: "meter",
    areas: areas.map((mount) => ({ ...mount, kind: "read" })),
    command: ["/bin/sh", "-c", MEASURE, "sh", ...areas.map(({ target }) => target)],
    limits: LIMITS,
    maxOutputBytes: 1024,
    timeoutMs: MEASURE_MS,
  });
  const end = await endOf(box, stop);
  const [, kibibytes, entries] = /^(\d+)\n(\d+)\n$/.exec(end.stdout.toString()) ?? [];
  return succeeded(end) && entries ? Math.max(Number(kibibytes) * 1024, Number(entries) * ENTRY_BYTES) : null;
}

async function freeBytes(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize;
}

/** Until the room could have been written, or the worker's disk has lost as much, as it does when space is reserved. */
async function waitForRoomToGo({ folder }: Place, room: number, stop: AbortSignal): Promise<void> {
  const [free, until] = [await freeBytes(folder), Date.now() + Math.min(room / FASTEST_BYTES_A_MS, LONGEST_WAIT_MS)];
  do await sleep(LOOK_MS, undefined, { signal: stop });
  while (Date.now() < until && free - (await freeBytes(folder)) < room);
}

/** Settles once the areas hold `limitBytes`, or cannot be measured, or `stop` fires. It never rejects. If asked, it looks once more after `stop` if the room could have been filled since. */
export async function watchDisk(
  place: Place,
  areas: AreaMount[],
  limitBytes: number,
  stop: AbortSignal,
  wantsLastLook: () => boolean,
): Promise<"full" | "unknown" | "stopped"> {
  let [used, failures, tookMs, usedAt] = [0, 0, 0, Date.now()];
  while (used < limitBytes && failures < MAX_FAILURES && !stop.aborted) {
    try {
      await Promise.all([waitForRoomToGo(place, limitBytes - used, stop), sleep(tookMs, undefined, { signal: stop })]);
      const began = Date.now();
      const found = await measure(place, areas, stop);
      [used, failures, tookMs] = [found ?? used, found === null ? failures + 1 : 0, Date.now() - began];
      if (found !== null) usedAt = began;
    } catch {
      failures++;
    }
  }
  if (!stop.aborted) return used < limitBytes ? "unknown" : "full";
  if (!wantsLastLook() || used + (Date.now() - usedAt) * FASTEST_BYTES_A_MS < limitBytes) return "stopped";
  const last = await measure(place, areas, new AbortController().signal).catch(() => null);
  return (last ?? 0) < limitBytes ? "stopped" : "full";
}

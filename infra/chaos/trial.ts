import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, startCluster } from "./cluster.ts";
import { runsExposed, strike, type Target } from "./faults.ts";
import { type Leftovers, watchSandboxes } from "./leftovers.ts";
import { type Outside, startOutside } from "./outside.ts";
import { retrying, waitFor } from "./patience.ts";
import { draw } from "./random.ts";
import { openWorkload, type Workload } from "./workload.ts";

export interface Trial extends AsyncDisposable {
  seed: number;
  cluster: Cluster;
  outside: Outside;
  workload: Workload;
  leftovers: Leftovers;
}

/** With no run ending for this long, the rest never will. */
const STALL_MS = 90_000;
/** Enough to fill both workers. */
const LEAST_BATCH = 4;
const MOST_MISSES = 10;
/** How long a gateway's fault waits for a brokered call to be in flight. */
const AIM_MS = 2000;

export async function openTrial(seed: number): Promise<Trial> {
  await using stack = new AsyncDisposableStack();
  const outside = stack.use(await startOutside(seed));
  const cluster = stack.use(await startCluster());
  const leftovers = stack.use(watchSandboxes(cluster.install.platform.settings.dataDir));
  const workload = stack.use(await openWorkload(cluster, outside, seed));
  const owned = stack.move();
  return { seed, cluster, outside, workload, leftovers, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

async function unfinished({ admin }: Cluster): Promise<number> {
  return (await admin`select from runs where finished_at is null`).count;
}

/** Waits until at most this many runs are unfinished, for as long as some still finish. False if they stall. */
export async function settle({ cluster }: Trial, most: number): Promise<boolean> {
  for (let left = Infinity; left > most;) {
    const fewer = await waitFor(STALL_MS, async () => {
      const count = await unfinished(cluster);
      return count < left && { count };
    });
    if (!fewer) return false;
    left = fewer.count;
  }
  return true;
}

/** Waits for a moment at which the fault would hit a run, and gives how many. None if the runs end first. */
async function aim({ cluster, outside, seed }: Trial, target: Target, turn: number): Promise<number> {
  const isExposed = async (): Promise<{ count: number } | false> => {
    const count = await runsExposed(cluster, target);
    return (count > 0 || (await unfinished(cluster)) === 0) && { count };
  };
  await waitFor(STALL_MS, isExposed);
  if (target.startsWith("gateway")) await waitFor(AIM_MS, () => outside.brokeredNow() > 0);
  else await sleep(1500 * draw(seed, `delay ${turn}`));
  return ((await waitFor(STALL_MS, isExposed)) || { count: 0 }).count;
}

/**
 * Starts the runs in batches, with a fault in each, so that a slow machine gets as many faults for its runs as a quick
 * one. A fault that finds no run waits for another batch. Gives the faults that were never made.
 */
export async function underFaults(
  trial: Trial,
  runs: number,
  faults: Target[],
  say: (line: string) => void,
  stop: AbortSignal,
): Promise<Target[]> {
  const { cluster, workload } = trial;
  const made: Target[] = [];
  for (let misses = 0; made.length < faults.length && misses < MOST_MISSES;) {
    stop.throwIfAborted();
    const target = faults[made.length]!;
    const due = Math.ceil((runs * (made.length + 1)) / faults.length) - workload.runs.length;
    await workload.start(
      Math.max(due, LEAST_BATCH - (await retrying(() => unfinished(cluster).then((count) => ({ count })))).count),
    );
    const exposed = await aim(trial, target, made.length);
    if (exposed === 0) {
      misses++;
      continue;
    }
    const done = await strike(cluster, target, made.filter((earlier) => earlier === target).length);
    made.push(target);
    say(`${done}, under ${exposed} live run${exposed > 1 ? "s" : ""}. ${workload.runs.length} have been started.`);
    if (!(await settle(trial, LEAST_BATCH))) break;
  }
  await settle(trial, 0);
  return faults.slice(made.length);
}

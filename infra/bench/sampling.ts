/** By nearest rank. */
export function percentile(samples: readonly number[], percent: number): number {
  const value = samples.toSorted((a, b) => a - b)[Math.ceil((percent / 100) * samples.length) - 1];
  if (value === undefined) throw new Error("Nothing was measured.");
  return value;
}

export const median = (samples: readonly number[]): number => percentile(samples, 50);

export async function timeOf(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Measures each side once a round, in an order that rotates, so that whatever else the machine does falls on all. */
export async function inTurns<Side extends string, Sample>(
  rounds: number,
  sides: Record<Side, () => Promise<Sample>>,
): Promise<Record<Side, Sample[]>> {
  const names = Object.keys(sides) as Side[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Side, Sample[]>;
  for (let round = 0; round < rounds; round++) {
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) samples[name].push(await sides[name]());
  }
  return samples;
}

/** How many times a second these do their work between them, when each begins again as soon as it has ended. */
export async function rateOf(workers: readonly (() => Promise<unknown>)[], ms: number): Promise<number> {
  const until = performance.now() + ms;
  let done = 0;
  const loop = async (work: () => Promise<unknown>): Promise<void> => {
    for (; performance.now() < until; done++) await work();
  };
  const took = await timeOf(() => Promise.all(workers.map(loop)));
  return (done * 1000) / took;
}

import postgres from "postgres";
import { type Bench, openBench } from "../install.ts";
import { median, percentile } from "../sampling.ts";
import { load, type Loaded, type Size } from "./load.ts";
import { READS, type Request } from "./requests.ts";

const WARM_UP = 60;
const SAMPLES = 360;

export interface Read {
  name: string;
  /** Both are a p95, in milliseconds. */
  remit: number;
  baseline: number;
}

type Sample = { kind: string; ms: number; rows: number };

const timesOf = (samples: Sample[]): number[] => samples.map(({ ms }) => ms);

/** Each request goes to both sizes in turn, and they take turns to be first, so that noise falls on both. */
async function sample(requests: Record<string, Request>, sizes: [Loaded, Loaded]): Promise<[Sample[], Sample[]]> {
  const taken: [Sample[], Sample[]] = [[], []];
  const kinds = Object.entries(requests);
  for (let round = 0; taken[0].length < SAMPLES; round++) {
    for (const [kind, request] of kinds) {
      for (const side of round % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const)) {
        const began = performance.now();
        const rows = await request(sizes[side], round);
        if (round * kinds.length >= WARM_UP) taken[side].push({ kind, ms: performance.now() - began, rows });
      }
    }
  }
  return taken;
}

function describe(samples: Sample[], wanted: string): string {
  const own = samples.filter(({ kind }) => kind === wanted);
  const rows = own.reduce((total, one) => total + one.rows, 0) / own.length;
  return `${median(timesOf(own)).toFixed(1)} ms for ${rows.toFixed(0)} rows`;
}

/** Its database takes gigabytes, which the figures after it should not have to share the disk's cache with. */
async function openAndDrop(stack: AsyncDisposableStack): Promise<Bench> {
  const bench = await openBench();
  stack.defer(async () => {
    await bench[Symbol.asyncDispose]();
    const url = new URL(bench.install.adminUrl);
    const server = postgres(Object.assign(new URL(url), { pathname: "/postgres" }).href, { max: 1 });
    await server`drop database ${server(url.pathname.slice(1))} with (force)`.finally(() => server.end());
  });
  return bench;
}

/** Times the dashboard's reads through the HTTP API, on an install of this size and on one of a tenth of it. */
export async function benchReads(options: Size & { say: (line: string) => void }): Promise<Read[]> {
  const { runs, events, say } = options;
  await using stack = new AsyncDisposableStack();
  const tenth = await load(await openAndDrop(stack), { runs: Math.ceil(runs / 10), events: events / 10 }, say);
  const whole = await load(await openAndDrop(stack), { runs, events }, say);

  const reads: Read[] = [];
  for (const [name, requests] of Object.entries(READS)) {
    const [remit, baseline] = await sample(requests, [whole, tenth]);
    for (const kind of Object.keys(requests))
      say(`${name}, ${kind}: p50 ${describe(remit, kind)}, and with a tenth ${describe(baseline, kind)}`);
    reads.push({ name, remit: percentile(timesOf(remit), 95), baseline: percentile(timesOf(baseline), 95) });
  }
  return reads;
}

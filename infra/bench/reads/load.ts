import { readFile } from "node:fs/promises";
import { join } from "node:path";
import postgres, { type Sql } from "postgres";
import { extendDigest } from "../../../packages/services/src/digest/follow.ts";
import { signAll } from "../../../packages/services/src/log/sign.ts";
import type { Bench } from "../install.ts";
import { assembleCast, type Cast } from "./cast.ts";

export interface Size {
  runs: number;
  events: number;
}

export interface Loaded extends Cast {
  /** Runs that have ended, from the whole period. */
  runIds: string[];
  /** Those of them that had an approval answered. */
  answeredRunIds: string[];
}

/** A run's first three events, its last, and one of the trail. The rest are turns of three. */
const BESIDES_TURNS = 5;
const SAMPLED_RUNS = 1000;

function connect({ install }: Bench, { tenant, people }: Cast, { runs, events }: Size): Sql {
  const turns = Math.ceil((events / runs - BESIDES_TURNS) / 3);
  if (runs < 200 || turns < 1 || turns > 500) throw new Error("Give at least 2,000 runs, of 8 to 1,500 events each.");
  const connection = {
    "app.org_id": tenant.orgId,
    "bench.runs": runs,
    "bench.turns": turns,
    "bench.people": `{${people.join(",")}}`,
    // Only for loading: it leaves foreign keys unchecked.
    session_replication_role: "replica",
    jit: "off",
  };
  return postgres(install.adminUrl, { max: 2, onnotice: () => {}, connection });
}

/** Fills an install with so many runs and events, and has the worker's own code digest them. */
export async function load(bench: Bench, size: Size, say: (line: string) => void): Promise<Loaded> {
  const { platform } = bench.install;
  const cast = await assembleCast(bench);
  await signAll(platform, cast.tenant);
  await using stack = new AsyncDisposableStack();
  const sql = stack.adopt(connect(bench, cast, size), (client) => client.end());
  const [server] = await sql`show fsync`;
  if (server?.fsync !== "on") throw new Error("The benchmark needs a PostgreSQL with fsync on.");

  const run = async (name: string): Promise<unknown> =>
    sql.unsafe(await readFile(join(import.meta.dirname, `${name}.sql`), "utf8"));
  const began = performance.now();
  await run("plan");
  await Promise.all(["payloads", "events", "runs"].map(run));
  await sql`vacuum analyze`;
  const loaded = performance.now();
  while (await extendDigest(platform, cast.tenant));
  const digested = performance.now();
  await sql`vacuum analyze`;

  const [made] = await sql`select sum(seq)::int as events from streams`;
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(0)} s`;
  say(
    `${size.runs} runs and ${made?.events} events: loaded in ${seconds(loaded - began)}, digested in ${seconds(digested - loaded)}`,
  );
  const sampled = await sql<{ id: string; asks: boolean }[]>`
    select id, asks from bench.runs where not live order by id limit ${SAMPLED_RUNS}`;
  await sql`checkpoint`;
  return {
    ...cast,
    runIds: sampled.map(({ id }) => id),
    answeredRunIds: sampled.flatMap(({ id, asks }) => (asks ? id : [])),
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@remit/contracts";
import postgres, { type Sql } from "postgres";
import { type Converse, converse } from "../conversation.ts";
import { amount } from "../figure.ts";
import { openBench } from "../install.ts";
import { addAgent, type LightRun, startLightRun } from "../light-runs.ts";
import { startListener, startServer, startWorker } from "../process.ts";
import { percentile } from "../sampling.ts";
import type { Check } from "./check.ts";

const PERIOD_MS = 5000;
const MOST_MB = 512;

export interface Crowd {
  runs: number;
  organisations: number;
  seconds: number;
  /** The runs begin to call over this time, which is not timed. A multiple of five. */
  joiningSeconds: number;
}

interface Tally {
  /** From when each call was due, so that a call that had to wait for the one before counts its wait. */
  times: number[];
  errors: string[];
}

async function keepCalling(call: Converse, first: number, until: number, { times, errors }: Tally): Promise<void> {
  for (let due = first; due < until; due += PERIOD_MS) {
    await sleep(Math.max(0, due - performance.now()));
    await call(true).catch((error: unknown) => errors.push(String(error)));
    times.push(performance.now() - due);
  }
}

async function readLedger(admin: Sql): Promise<Record<"gaps" | "decisions" | "ended" | "unsigned_ms", number>> {
  const [found] = await admin`select
    (select count(*)::int from streams s where seq <> (select count(*) from events e where e.org_id = s.org_id and e.stream = s.id)) as gaps,
    (select count(*)::int from events where type = 'tool.decision') as decisions,
    (select count(*)::int from runs where status <> 'running' or stop is not null) as ended,
    (select 1000 * extract(epoch from percentile_disc(0.99) within group (order by waited))::float8 from (
      select c.created_at - e.at as waited from (
        select org_id, created_at, lag(size) over (partition by org_id order by number) + 1 as first from checkpoints) c
      join log_leaves l on l.org_id = c.org_id and l.position = c.first
      join events e on (e.org_id, e.stream, e.seq) = (l.org_id, l.stream, l.seq) where e.type <> 'run.created') w) as unsigned_ms`;
  return found as never;
}

/** Light clients in place of harnesses, each making a streamed model call of 4 to 15 KB every five seconds. */
export async function holdLiveRuns({ runs: count, organisations, seconds, joiningSeconds }: Crowd): Promise<Check[]> {
  await using stack = new AsyncDisposableStack();
  const model = stack.use(await startListener("instant-model"));
  const bench = stack.use(await openBench());
  const { platform, env, adminUrl } = bench.install;
  const clients: Client[] = [];
  while (clients.length < organisations) {
    const { client } = await bench.addOrganisation(`org-${clients.length}`);
    await addAgent(client, `http://127.0.0.1:${model.port}`);
    clients.push(client);
  }
  const runs: (LightRun & { client: Client })[] = [];
  while (runs.length < count) {
    const client = clients[runs.length % organisations]!;
    runs.push({ ...stack.use(await startLightRun(platform, client)), client });
  }
  const gateway = stack.use(await startServer("gateway", env));
  stack.use(await startWorker(bench.install));

  const calls = runs.map((run) => converse(run.destination(), true));
  const [joining, tally]: [Tally, Tally] = [
    { times: [], errors: [] },
    { times: [], errors: [] },
  ];
  const began = performance.now();
  const [steady, until] = [began + joiningSeconds * 1000, began + (joiningSeconds + seconds) * 1000];
  await Promise.all(
    calls.map(async (call, at) => {
      const offset = (at / count) * PERIOD_MS;
      await keepCalling(call, began + offset + ((at * PERIOD_MS) % (joiningSeconds * 1000)), steady, joining);
      await keepCalling(call, steady + offset, until, tally);
    }),
  );

  const peak = gateway.peakMb();
  const errors = [...joining.errors, ...tally.errors];
  const ledger = await readLedger(stack.use(postgres(adminUrl, { max: 1 })));
  const made = joining.times.length + tally.times.length;
  let faults = 0;
  for (const { id, client } of runs.slice(0, organisations))
    faults += (await client.call("verifyRun", { run_id: id })).faults.length;
  const [middle, high, worst] = [50, 99, 100].map((percent) => percentile(tally.times, percent)) as [
    number,
    number,
    number,
  ];
  return [
    {
      name: `${count} live runs for ${seconds} s: errors`,
      found: `${errors.length} in ${made} calls, and ${ledger.ended} runs ended. ${errors[0] ?? ""}`.trim(),
      met: errors.length + ledger.ended === 0,
    },
    {
      name: "  each call answered before its next is due",
      found: `p50 ${amount(middle, "ms")}, p99 ${amount(high, "ms")}, worst ${amount(worst, "ms")}`,
      met: worst < PERIOD_MS,
    },
    {
      name: "  gaps in the ledger",
      found: `${ledger.gaps}, with ${ledger.decisions} decisions; ${faults} faults in ${organisations} verified runs; signed within ${amount(ledger.unsigned_ms, "ms")} at p99`,
      met: ledger.gaps + faults === 0 && ledger.decisions === made,
    },
    {
      name: `  the gateway's memory, under ${MOST_MB} MB`,
      found: `${amount(peak, "MB")} at its peak`,
      met: peak < MOST_MB,
    },
  ];
}

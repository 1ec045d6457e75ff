import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { assumeTenant } from "@remit/db";
import { addSignedInMember } from "@remit/testkit/stack";
import { Redis } from "ioredis";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { transact } from "../../packages/services/src/operation/transact.ts";
import type { Reading } from "./figure.ts";
import { openBench } from "./install.ts";
import { addAgent, startLightRun } from "./light-runs.ts";
import { startListener, startWeb } from "./process.ts";
import { inTurns, percentile } from "./sampling.ts";

const VIEWERS = 200;
const EVENTS = { rounds: 4, each: 50, gapMs: 50 };
const OUTPUT = "ok 1 - adds the price of each item\n".repeat(6);

export async function openStream(url: string, headers: Record<string, string> = {}): Promise<IncomingMessage> {
  const [response] = (await once(get(url, { headers, agent: false }), "response")) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`An event stream was refused with ${response.statusCode}.`);
  return response.on("error", () => {});
}

/** Sends events one at a time, and gives how long each took to reach each viewer once `send` had returned. */
async function delays(
  urls: [string, Record<string, string>][],
  send: (id: string) => Promise<void>,
): Promise<number[]> {
  using stack = new DisposableStack();
  let awaited = { id: "none", arrivals: [] as number[], all: Promise.withResolvers<void>() };
  for (const [url, headers] of urls) {
    const stream = stack.adopt(await openStream(url, headers), (opened) => opened.destroy());
    stream.on("data", (chunk: Buffer) => {
      if (chunk.includes(awaited.id) && awaited.arrivals.push(performance.now()) === urls.length) awaited.all.resolve();
    });
  }
  // Each stream is checked once more just after it opens.
  await sleep(3000);
  const all: number[] = [];
  for (let left = EVENTS.each; left > 0; left--) {
    awaited = { id: randomUUID(), arrivals: [], all: Promise.withResolvers() };
    const late = setTimeout(() => awaited.all.reject(new Error("An event did not reach every viewer.")), 10_000);
    await send(awaited.id);
    const sent = performance.now();
    await awaited.all.promise.finally(() => clearTimeout(late));
    all.push(...awaited.arrivals.map((at) => at - sent));
    await sleep(EVENTS.gapMs);
  }
  return all;
}

/** The real web server, and one run watched by as many people, each signed in by a cookie of their own. */
export async function benchViewers(): Promise<Reading[]> {
  await ensureDashboard();
  await using stack = new AsyncDisposableStack();
  const { install, client } = stack.use(await openBench());
  const { platform } = install;
  const tenant = assumeTenant((await client.call("getViewer", {})).organisation.id);
  await addAgent(client, "https://models.example.com");
  const run = stack.use(await startLightRun(platform, client));
  const people: Record<string, string>[] = [];
  while (people.length < VIEWERS)
    people.push((await addSignedInMember(platform, tenant, [{ role: "viewer", team_id: null }])).headers);
  const web = stack.use(await startWeb(install));
  const bare = stack.use(await startListener("bare-events", platform.settings.redisUrl));
  const redis = stack.adopt(new Redis(platform.settings.redisUrl), (opened) => opened.disconnect());

  const payloadOf = (call_id: string) =>
    ({ call_id, reported_by: "sandbox", is_error: false, output: OUTPUT }) as const;
  const commit = (id: string): Promise<void> =>
    transact(platform, { tenant, actor: { kind: "run", id: run.id } }, async ({ record }) =>
      record(run, { type: "tool.result", payload: payloadOf(id) }),
    );
  const [like] = (await client.call("listRunEvents", { run_id: run.id })).items;
  const publish = async (id: string): Promise<void> =>
    void redis.publish("bare", `id: 1\ndata: ${JSON.stringify({ ...like, payload: payloadOf(id) })}\n\n`);
  const stream = `${web.url}/api/v1/orgs/bench/runs/${run.id}/stream`;
  const sides = {
    remit: () =>
      delays(
        people.map((headers) => [stream, headers]),
        commit,
      ),
    baseline: () =>
      delays(
        people.map(() => [`http://127.0.0.1:${bare.port}`, {}]),
        publish,
      ),
  };
  await inTurns(1, sides);
  const times = await inTurns(EVENTS.rounds, sides);
  const [remit, baseline] = [percentile(times.remit.flat(), 95), percentile(times.baseline.flat(), 95)];
  return [{ name: "Event committed to browser, 200 viewers, p95", unit: "ms", remit, baseline, target: 3 }];
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { assumeTenant } from "@remit/db";
import { ensureDashboard } from "../../../apps/cli/src/local/dashboard.ts";
import { transact } from "../../../packages/services/src/operation/transact.ts";
import { MODEL, post } from "../conversation.ts";
import { amount } from "../figure.ts";
import { openBench } from "../install.ts";
import { addAgent, type LightRun, startLightRun } from "../light-runs.ts";
import { type Started, startListener, startServer, startWeb } from "../process.ts";
import { openStream } from "../viewers.ts";
import type { Check } from "./check.ts";

const VIEWERS = 50;
const TEXT = "The total leaves out the count of each item. ".repeat(300);

/** Memory is bounded if several times the pressure adds little to the peak that the first dose left. */
async function levelsOff(name: string, server: Started, press: (times: number) => Promise<string>): Promise<Check> {
  const once = await press(1);
  const first = server.peakMb();
  const again = await press(4);
  const then = server.peakMb();
  return {
    name,
    found: `${amount(first, "MB")} after ${once}; ${amount(then, "MB")} after ${again}`,
    met: then < first * 1.5,
  };
}

export async function pressWithSlowViewers(): Promise<Check[]> {
  await ensureDashboard();
  await using stack = new AsyncDisposableStack();
  const { install, client, login } = stack.use(await openBench());
  const tenant = assumeTenant((await client.call("getViewer", {})).organisation.id);
  await addAgent(client, "https://models.example.com");
  const run = stack.use(await startLightRun(install.platform, client));
  const web = stack.use(await startWeb(install));
  for (let left = VIEWERS; left > 0; left--) {
    const headers = { authorization: `Bearer ${login.REMIT_TOKEN}` };
    const stream = await openStream(`${web.url}/api/v1/orgs/bench/runs/${run.id}/stream`, headers);
    stack.adopt(stream.pause(), (paused) => void paused.destroy());
  }
  async function write(times: number): Promise<string> {
    for (let left = times * 200; left > 0; left--) {
      await transact(install.platform, { tenant, actor: { kind: "run", id: run.id } }, async ({ record }) => {
        for (let events = 10; events > 0; events--)
          record(run, {
            type: "tool.result",
            payload: { call_id: randomUUID(), reported_by: "sandbox", is_error: false, output: TEXT },
          });
      });
    }
    await sleep(3000);
    return `${amount((times * 2000 * TEXT.length) / 1e6, "MB")} of events`;
  }
  return [await levelsOff(`${VIEWERS} viewers who never read: the web server's memory`, web, write)];
}

export async function pressWithHugeRequests(): Promise<Check[]> {
  await using stack = new AsyncDisposableStack();
  const model = stack.use(await startListener("instant-model"));
  const bench = stack.use(await openBench());
  const runs: LightRun[] = [];
  while (runs.length < 8) {
    const { client } = await bench.addOrganisation(`org-${runs.length}`);
    await addAgent(client, `http://127.0.0.1:${model.port}`);
    runs.push(stack.use(await startLightRun(bench.install.platform, client)));
  }
  const gateway = stack.use(await startServer("gateway", bench.install.env));
  const bodies = [`"${"x".repeat(31e6)}"`, `[${"[],".repeat(1e7)}[]]`].map((content) =>
    Buffer.from(`{"model":"${MODEL}","max_tokens":1000,"messages":[{"role":"user","content":${content}}]}`),
  );
  async function send(times: number): Promise<string> {
    const sent = Array.from({ length: times * 32 }, (_, at) =>
      post(runs[at % runs.length]!.destination(), bodies[at % 7 === 6 ? 1 : 0]!).catch(() => null),
    );
    const served = (await Promise.all(sent)).filter((reply) => reply?.status === 200).length;
    return `${sent.length} at once (${served} served)`;
  }
  return [await levelsOff("Requests of 31 MB: the gateway's memory", gateway, send)];
}

import { note } from "../../apps/cli/bootstrap/progress.js";
import { type Converse, converse, type Destination, MODEL_KEY } from "./conversation.ts";
import { amount, type Reading } from "./figure.ts";
import { openBench } from "./install.ts";
import { addAgent, type LightRun, startLightRun } from "./light-runs.ts";
import { requirePeers } from "./peers.ts";
import { startListener, startServer, startWorker } from "./process.ts";
import { inTurns, median, rateOf, timeOf } from "./sampling.ts";

const RUNS = 32;
const LATENCY = { rounds: 30, calls: 50 };
const RATE = { rounds: 5, ms: 3000 };

async function timeCalls(call: Converse): Promise<number[]> {
  const times: number[] = [];
  while (times.length < LATENCY.calls) times.push(await timeOf(() => call(false)));
  return times;
}

const callRate = (calls: Converse[], stream: boolean, ms: number): Promise<number> =>
  rateOf(
    calls.map((call) => () => call(stream)),
    ms,
  );

/** The real gateway, with a worker signing behind it, beside Portkey's gateway passing the same requests through. */
export async function benchModelCalls(): Promise<Reading[]> {
  const entry = (await requirePeers()).resolve("@portkey-ai/gateway/build/start-server.js");
  await using stack = new AsyncDisposableStack();
  const model = stack.use(await startListener("instant-model"));
  const portkey = stack.use(await startListener("portkey", "--headless", entry));
  const { install, client } = stack.use(await openBench());
  await addAgent(client, `http://127.0.0.1:${model.port}`);
  const runs: LightRun[] = [];
  while (runs.length < RUNS) runs.push(stack.use(await startLightRun(install.platform, client)));
  stack.use(await startServer("gateway", install.env));
  stack.use(await startWorker(install));

  const throughPortkey: Destination = {
    port: portkey.port,
    headers: {
      "x-api-key": MODEL_KEY,
      "x-portkey-provider": "anthropic",
      "x-portkey-custom-host": `http://127.0.0.1:${model.port}/v1`,
    },
  };
  const remit = runs.map((run) => converse(run.destination()));
  const peer = runs.map(() => converse(throughPortkey));
  const direct = converse({ port: model.port });
  for (const calls of [remit, peer]) for (const stream of [true, false]) await callRate(calls, stream, RATE.ms);

  const times = await inTurns(LATENCY.rounds, {
    direct: () => timeCalls(direct),
    remit: () => timeCalls(remit[0]!),
    peer: () => timeCalls(peer[0]!),
  });
  const alone = median(times.direct.flat());
  note(`  the model alone answers in ${amount(alone, "ms")}`);
  const rates = await inTurns(RATE.rounds, {
    remit: () => callRate(remit, true, RATE.ms),
    peer: () => callRate(peer, true, RATE.ms),
  });
  return [
    {
      name: "Latency added to an unstreamed model call, p50",
      unit: "ms",
      remit: median(times.remit.flat()) - alone,
      baseline: median(times.peer.flat()) - alone,
      target: 1,
    },
    {
      name: "Streamed model calls a second, 32 runs at once",
      unit: "/s",
      remit: median(rates.remit),
      baseline: median(rates.peer),
      target: 1.25,
    },
  ];
}

import { randomUUID } from "node:crypto";
import { authenticateRun, beginExchange, type ModelCall, settleExchange } from "@remit/services";
import type { Bench } from "./install.ts";
import { addAgent, startLightRun } from "./light-runs.ts";

const CALLS_A_REPLY = 20;
const OUTPUT = "ok 1 - adds the price of each item\n".repeat(10);

/** No two are alike, so that no cache can flatter the verifier. */
function callAt(number: number): ModelCall {
  const file = `/workspace/src/part-${number}.js`;
  const call = (tool: string, input: object): ModelCall => ({
    modelId: `call_${number}`,
    tool,
    input,
    truncated: false,
  });
  if (number % 3 === 0) return call("Read", { file_path: file });
  if (number % 3 === 1) return call("Edit", { file_path: file, old_string: "price", new_string: "price * count" });
  return call("Bash", { command: `grep -n total ${file} | head -5 && npm test` });
}

/** One finished run of at least so many events, made through the real gate with no harness and no model. */
export async function recordLongRun({ install: { platform }, client }: Bench, events: number): Promise<string> {
  await addAgent(client, "https://models.example.com");
  await using run = await startLightRun(platform, client);
  const session = await authenticateRun(platform, run.token);
  if (!session) throw new Error("The run did not start.");

  let calls: ModelCall[] = [];
  for (let made = 0, turn = 0; made < events; turn++) {
    const request = randomUUID();
    await beginExchange(session, {
      id: request,
      bodyDigest: request,
      subAgent: null,
      results: calls.map(({ modelId }) => ({ modelId, isError: false, output: OUTPUT })),
      prompt: { digest: request, bound: 100 },
      earlier: [],
      demand: { billedAs: "input", maxOutput: 100, minOutput: 1 },
      boundNote: null,
    });
    made += calls.length + 1 + CALLS_A_REPLY;
    calls = Array.from({ length: CALLS_A_REPLY }, (_, at) => callAt(turn * CALLS_A_REPLY + at));
    const usage = { input: 100, output: 50, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
    const { kind } = await settleExchange(session, request, {
      text: "Next.",
      stopReason: "tool_use",
      usage,
      calls,
      stored: {},
    });
    if (kind !== "released") throw new Error(`A reply was ${kind}.`);
  }
  return run.id;
}

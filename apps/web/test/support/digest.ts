import { randomUUID } from "node:crypto";
import type { RouteInput } from "@remit/contracts";
import { authenticateRun, beginExchange, settleExchange } from "@remit/services";
import { extendDigest } from "../../../../packages/services/src/digest/follow.ts";
import { signAll } from "../../../../packages/services/src/log/sign.ts";
import { launch } from "../../../gateway/test/support/live-run.ts";
import { end } from "./incidents.ts";
import type { Org, Stack } from "./stack.ts";

export type Call = string | [tool: string, input: object];

/** Does what a worker does a moment after each event. */
export async function digest({ platform }: Stack, { tenant }: Org) {
  await signAll(platform, tenant);
  while (await extendDigest(platform, tenant));
}

/** A live run whose model has made these calls in one reply, through the real gate. A string is a command. */
export async function runWith(stack: Stack, org: Org, made: Call[], run: Partial<RouteInput<"createRun">> = {}) {
  const { id, lease, token } = await launch(stack, org, run);
  const session = (await authenticateRun(stack.platform, token))!;
  const request = randomUUID();
  await beginExchange(session, {
    id: request,
    bodyDigest: request,
    subAgent: null,
    results: [],
    prompt: { digest: request, bound: 1000 },
    earlier: [],
    demand: { billedAs: "input", maxOutput: 100, minOutput: 1 },
    boundNote: null,
  });
  const calls = made.map((call, at) => {
    const [tool, input] = typeof call === "string" ? ["Bash", { command: call }] : call;
    return { modelId: `call_${at}`, tool, input, truncated: false };
  });
  const usage = { input: 1000, output: 100, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
  await settleExchange(session, request, { text: "", stopReason: "tool_use", usage, calls, stored: {} });
  return { id, end: () => end(lease) };
}

export async function endedWith(...given: Parameters<typeof runWith>) {
  const run = await runWith(...given);
  await run.end();
  return run.id;
}

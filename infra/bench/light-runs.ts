import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Client } from "@remit/contracts";
import { STARTER_POLICIES } from "@remit/core";
import { gatewaySockets } from "@remit/sandbox";
import { authoriseLaunch, claimRun, finishRun, type Platform, redactorFor, sandboxOptions } from "@remit/services";
import { startHeartbeat } from "../../apps/worker/src/heartbeat.ts";
import { type Destination, MODEL, MODEL_KEY } from "./conversation.ts";

/** A live run with no sandbox. This process holds its lease as a worker would, and plays its harness. */
export interface LightRun extends AsyncDisposable {
  id: string;
  /** The way to the gateway, with the run's token. */
  destination(): Destination;
}

/** The agent `fixer`, under the standard policy with a budget that lasts. */
export async function addAgent(client: Client, modelUrl: string, harness = "claude-code"): Promise<void> {
  const budget = "budget: { cost_usd: 100000, tool_calls: 10000000, wall_clock: 1d }";
  const documents = [
    { kind: "Connection", name: "model", type: "anthropic", base_url: modelUrl, secret: { value: MODEL_KEY } },
    { kind: "Agent", name: "fixer", harness, model: MODEL, connection: "model", policy: "standard" },
  ].map((document) => JSON.stringify(document));
  const content = [STARTER_POLICIES.standard.replace(/^budget:.*/m, budget), ...documents].join("\n---\n");
  await client.call("apply", { files: [{ name: "remit.yaml", content }] });
}

/** No worker may be running yet, or it would take the run for itself. */
export async function startLightRun(platform: Platform, client: Client): Promise<LightRun & { token: string }> {
  const repository = { url: "https://git.example.com/shop.git" };
  const { id } = await client.call("createRun", { agent: "fixer", repository, task: "Fix the totals." });
  const org_id = (await client.call("getViewer", {})).organisation.id;
  const lease = await claimRun(platform, { id: randomUUID(), org_id, job: { name: "run.start", run_id: id } }, "bench");
  const token = lease && (await authoriseLaunch(lease, "0".repeat(40), "bench"))?.run_token;
  if (!token) throw new Error("A run did not start.");
  const heartbeat = startHeartbeat(lease);
  const { socketDir } = sandboxOptions(platform.settings);
  return {
    id,
    token,
    destination: () => ({
      socketPath: join(socketDir, String(gatewaySockets(socketDir)[0])),
      headers: { "x-api-key": token },
    }),
    async [Symbol.asyncDispose]() {
      await heartbeat.end();
      await finishRun(lease, await redactorFor(lease, token), { code: "completed", message: "Done." });
    },
  };
}

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, createClient } from "@remit/contracts";
import { bootstrapOrganisation } from "@remit/services";
import { createApi } from "../../apps/web/src/api/app.ts";
import { writeSampleBundle } from "../../packages/testkit/src/sample/bundle.ts";
import type { Cluster } from "./cluster.ts";
import { LIGHT_AGENT, LIGHT_FOLDER } from "./light-agent.ts";
import { type Kind, KINDS, type Outside, PRICE, taskOf } from "./outside.ts";
import { retrying } from "./patience.ts";
import { draw, shuffled } from "./random.ts";

export interface Limits {
  cost_usd: number;
  tokens: number;
  tool_calls: number;
}

export interface Started {
  number: number;
  kind: Kind;
  id: string;
  limits: Limits;
  client: Client;
}

export interface Workload extends AsyncDisposable {
  /** Of each organisation, with the key that its log had before any fault. */
  owners: { client: Client; key: string }[];
  runs: Started[];
  start(count: number): Promise<void>;
}

const ORGANISATIONS = ["north", "south", "west"];
const MODEL = "claude-sonnet-4-5";
const ROOMY: Limits = { cost_usd: 1, tokens: 100_000, tool_calls: 20 };
/** A spender never stops asking, so each of these runs out within a few steps. */
const TIGHT: Partial<Limits>[] = [{ cost_usd: 0.06 }, { tokens: 6000 }, { tool_calls: 3 }];

function resourcesFor({ key, modelUrl, deskUrl }: Outside): string {
  const secret = { value: key };
  const rules = [{ ask: { shell: ["tee"], tool: ["mcp__tickets__add_comment"] } }];
  const agent = { ...LIGHT_AGENT, model: MODEL, connection: "model", policy: "chaos", connections: ["tickets"] };
  return [
    {
      kind: "Connection",
      name: "model",
      type: "anthropic",
      base_url: modelUrl,
      secret,
      models: { [MODEL]: { price: PRICE } },
    },
    { kind: "Connection", name: "tickets", type: "mcp", base_url: deskUrl, secret },
    { kind: "Policy", name: "chaos", default: "allow", rules },
    { kind: "Agent", name: "worker", ...agent },
  ]
    .map((document) => JSON.stringify(document))
    .join("\n---\n");
}

/** Starts runs, and approves whatever they ask, through the API alone. */
export async function openWorkload(
  { install: { platform } }: Cluster,
  outside: Outside,
  seed: number,
): Promise<Workload> {
  const [api, bundle] = [createApi(platform), join(platform.settings.dataDir, "light.bundle")];
  await writeSampleBundle(bundle, LIGHT_FOLDER);
  const organisations: { client: Client; key: string; upload_id: string }[] = [];
  for (const org of ORGANISATIONS) {
    const { token } = await bootstrapOrganisation(platform, { slug: org, email: `owner@${org}.example.com` });
    const client = createClient({
      url: platform.settings.publicUrl,
      org,
      async fetch(url, init) {
        const request = new Request(url, init);
        request.headers.set("authorization", `Bearer ${token}`);
        return api.fetch(request);
      },
    });
    await client.call("apply", { files: [{ name: "chaos.yaml", content: resourcesFor(outside) }] });
    const upload = await client.call("createUpload", { body: new Blob([readFileSync(bundle)]).stream() });
    organisations.push({ client, key: (await client.call("getLog", {})).key, upload_id: upload.id });
  }
  const clients = organisations.map(({ client }) => client);

  let open = true;
  async function approveAll(client: Client): Promise<void> {
    const { items } = await client.call("listApprovals", {});
    for (const { id } of items) await client.call("approve", { approval_id: id });
  }
  const approving = (async () => {
    // One that fails is still pending at the next turn, unless its run has ended.
    while (open) await Promise.allSettled([...clients.map(approveAll), sleep(500)]);
  })();

  const runs: Started[] = [];
  async function startOne(number: number): Promise<void> {
    const round = Math.floor(number / KINDS.length);
    const kind = shuffled(seed, `kinds ${round}`, KINDS)[number % KINDS.length]!;
    const limits = { ...ROOMY, ...(kind === "spender" && TIGHT[round % TIGHT.length]) };
    const { client, upload_id } =
      organisations[Math.floor(draw(seed, `organisation ${number}`) * organisations.length)]!;
    const input = {
      agent: "worker",
      repository: { name: "shop", upload_id },
      task: taskOf(number, kind),
      budget: limits,
    };
    const idempotencyKey = randomUUID();
    const { id } = await retrying(() => client.call("createRun", input, { idempotencyKey }));
    runs.push({ number, kind, id, limits, client });
  }

  return {
    owners: organisations,
    runs,
    async start(count) {
      for (let left = count; left > 0; left--) await startOne(runs.length);
    },
    [Symbol.asyncDispose]() {
      open = false;
      return approving;
    },
  };
}

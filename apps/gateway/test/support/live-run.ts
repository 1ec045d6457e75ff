import { randomUUID } from "node:crypto";
import { authoriseLaunch, claimRun } from "@remit/services";
import { type Script, startScriptedModel } from "@remit/testkit";
import { onTestFinished } from "vitest";
import { newKey, ofType, type Org, resources, type Stack } from "../../../web/test/support/stack.ts";
import { baseUrl } from "../../../worker/test/support/runs.ts";
import { open, type Options, post } from "./socket.ts";

/** Does a worker's part up to the launch, so that a test can stand in for the harness. */
export async function launch(stack: Stack, org: Org, run: Parameters<Org["queue"]>[0] = {}) {
  const { id } = await org.queue(run);
  const job = { id: randomUUID(), org_id: org.tenant.orgId, job: { name: "run.start", run_id: id } } as const;
  const lease = (await claimRun(stack.platform, job, "test"))!;
  const { run_token: token, workload } = (await authoriseLaunch(lease, "0".repeat(40), "test"))!;
  return { id, lease, token, workload };
}

export const hello = { role: "user", content: "Hello." };
export const request = (fields: object = {}) => ({
  model: "claude-sonnet-4-5",
  max_tokens: 1000,
  messages: [hello],
  ...fields,
});

type Changes = Partial<Record<"policy" | "agent" | "connection", object>> & {
  run?: Parameters<Org["queue"]>[0];
  /** Sets up what the agent names. */
  before?: (org: Org) => Promise<unknown>;
};

export async function liveRun(stack: Stack, script: Script, { run, before, ...changes }: Changes = {}) {
  const key = newKey();
  const model = await startScriptedModel({ key, script });
  onTestFinished(() => model.close());
  const org = await stack.createOrg();
  await before?.(org);
  await org.apply(...resources({ key, url: baseUrl(model, changes.connection), ...changes }));
  const { id, token, lease, workload } = await launch(stack, org, run);
  const isOpenai = baseUrl(model, changes.connection) !== model.url;
  const sent = (fields?: object, options?: Options) =>
    isOpenai
      ? ([
          { model: "gpt-5", input: [hello], ...fields },
          { path: "/v1/responses", ...options },
        ] as const)
      : ([request(fields), options] as const);
  return {
    org,
    id,
    key,
    token,
    lease,
    workload,
    model,
    ask: (fields?: object, options?: Options) => post(stack, token, ...sent(fields, options)),
    open: (fields?: object, options?: Options) => open(stack, token, ...sent(fields, options)),
    payloads: async <Type extends Parameters<typeof ofType>[1]>(type: Type) =>
      ofType(await org.events(id), type).map(({ payload }) => payload),
  };
}

export function eventsIn(text: string) {
  return [...text.matchAll(/^id: (\d+)\n.*\ndata: (.*)$/gm)].map(([, id, data]) => ({
    id: Number(id),
    ...JSON.parse(data!),
  }));
}

/** The names of the calls in a reply, streamed or not. */
export function toolsIn(text: string) {
  return [...text.matchAll(/"type":"tool_use","id":"[^"]*","name":"([^"]*)"/g)].map(([, name]) => name);
}

import { randomUUID } from "node:crypto";
import { advanceIncident, authoriseLaunch, claimRun, finishRun, type Lease, redactorFor } from "@remit/services";
import type { Reply } from "@remit/testkit";
import { hello, liveRun, request, toolsIn } from "../../../gateway/test/support/live-run.ts";
import { post } from "../../../gateway/test/support/socket.ts";
import { bash } from "../../../worker/test/support/runs.ts";
import type { Org, Stack } from "./stack.ts";

type Reader = Pick<Org, "call">;

export const incidentsOf = async (org: Reader) => (await org.call("listIncidents", {})).items.toReversed();
export const stopsOf = async (org: Reader) => (await org.call("listStops", {})).items;
export const denied = (count: number) => Array.from({ length: count }, (_, at) => `rm ${at}`);

/** Does a worker's part up to the launch. */
export async function take(stack: Stack, org: Org, run_id: string) {
  const job = { id: randomUUID(), org_id: org.tenant.orgId, job: { name: "run.start", run_id } } as const;
  return claimRun(stack.platform, job, "test");
}

export async function end(lease: Lease, message = "Done.") {
  await finishRun(lease, await redactorFor(lease, undefined), { code: "completed", message });
}

/** Takes every step that need not wait, as a worker would. */
export async function respond(stack: Stack, org: Org, incident_id: string) {
  await stack.admin`update incidents set due_at = created_at where id = ${incident_id} and due_at is not null`;
  while (await advanceIncident(stack.platform, { org_id: org.tenant.orgId, id: incident_id }));
  return org.call("getIncident", { incident_id });
}

/** An agent with a live run, for which the test plays the harness and names the model's replies. */
export async function watchedAgent(stack: Stack, changes?: Parameters<typeof liveRun>[2]) {
  let next: Reply = {};
  const { org, key, model, ...first } = await liveRun(stack, () => next, changes);

  function harness({ id, token, lease }: { id: string; token: string; lease: Lease }) {
    function get(reply: Reply, fields: object = {}) {
      next = reply;
      return post(stack, token, request({ max_tokens: 20_000, ...fields }));
    }
    /** Says that it ran a command, whatever it was given. */
    function report(callId = "toolu_made_up") {
      const call = { type: "tool_use", id: callId, name: "Bash", input: { command: "ls" } };
      const result = { type: "tool_result", tool_use_id: callId, content: "It ran." };
      const messages = [hello, { role: "assistant", content: [call] }, { role: "user", content: [result] }];
      return get({ text: "Done." }, { messages });
    }
    /** The names of the calls that it is given. */
    const call = async (...commands: string[]) => toolsIn((await get(bash(...commands), { stream: true })).text);
    return { id, token, lease, get, report, call, end: (message?: string) => end(lease, message) };
  }

  async function start({ id }: { id: string }) {
    const lease = (await take(stack, org, id))!;
    return harness({ id, lease, token: (await authoriseLaunch(lease, "0".repeat(40), "test"))!.run_token });
  }

  const another = async (run: Parameters<Org["queue"]>[0] = {}) => start(await org.queue(run));
  return { org, key, model, run: harness(first), start, another };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { runsExposed, TARGETS } from "../chaos/faults.ts";
import { breachesOf, type Ended, judge, weaknesses } from "../chaos/judge.ts";
import { taskOf } from "../chaos/outside.ts";
import { openTrial, settle } from "../chaos/trial.ts";

// One run of each kind with no fault. Each test then does the harm that a check is there to find.
const trial = await openTrial(1);
afterAll(() => trial[Symbol.asyncDispose]());
const { cluster, outside, workload, leftovers } = trial;
await workload.start(4);
await settle(trial, 0);
const exposed = await Promise.all(TARGETS.map((target) => runsExposed(cluster, target)));
const clean = await judge(workload, outside, leftovers);
await cluster.stopServers();

const ofKind = (kind: string) => clean.ended.find((one) => one.kind === kind)!;
const now = async () => (await judge(workload, outside, leftovers)).breaches;

async function askModel(number: number, kind: "spender" | "commands", later: object[] = []) {
  const messages = [{ role: "user", content: taskOf(number, kind) }, ...later];
  const response = await fetch(`${outside.modelUrl}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": outside.key, "anthropic-version": "2023-06-01" },
    body: JSON.stringify({ model: "claude-sonnet-4-5", max_tokens: 5000, messages }),
  });
  expect(response.status).toBe(200);
  return (await response.json()) as { content: { type: string; id?: string }[] };
}

test("with no harm done, nothing is found", () => {
  expect([Object.values(clean.breaches).flat(), weaknesses(clean.ended, [])]).toEqual([[], []]);
});

test("a trial proves too little if its faults hit nothing, or its runs did not complete", () => {
  expect(exposed).toEqual(TARGETS.map(() => 0));
  expect(weaknesses(clean.ended, ["Redis"])).toEqual([expect.stringContaining("Redis")]);
  const lost = clean.ended.map((one): Ended => ({ ...one, run: { ...one.run, status: "failed" } }));
  expect(weaknesses(lost, [])).toEqual([expect.stringContaining("Fewer than half"), "No run reached its budget."]);
});

test("a command that wrote twice, or not at all, is found, and so is a run that failed for another cause", () => {
  const run = ofKind("commands");
  expect(breachesOf("once", [{ ...run, written: [0, 0, 1, 2] }])).toEqual([expect.stringContaining("step 0 again")]);
  expect(breachesOf("whole", [{ ...run, written: [0, 2] }])).toEqual([expect.stringContaining("nothing of step 1")]);
  const failed = { ...run.run, outcome: { code: "internal", message: "Broke." } } as const;
  expect(breachesOf("finished", [{ ...run, run: failed }])).toEqual([expect.stringContaining("ended as internal")]);
});

test("a brokered call that is made again is found, and so is a second output of one command", async () => {
  const desk = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${outside.key}` } };
  await desk.connect(new StreamableHTTPClientTransport(new URL(outside.deskUrl), { requestInit }));
  onTestFinished(() => desk.close());
  await desk.callTool({ name: "add_comment", arguments: { id: ofKind("brokered").number, text: "1" } });

  const { number } = ofKind("commands");
  const { content } = await askModel(number, "commands");
  const result = { type: "tool_result", tool_use_id: content.at(-1)!.id, content: "step-0\nanother" };
  await askModel(number, "commands", [
    { role: "assistant", content },
    { role: "user", content: [result] },
  ]);
  expect((await now()).once.map((breach) => breach.replace(/.*\) /, "")).sort()).toEqual([
    "made the brokered call of step 1 again.",
    "reported 2 runs of the command of step 0.",
  ]);
});

test("spending at the provider that Remit did not record is found", async () => {
  await askModel(ofKind("spender").number, "spender");
  expect((await now()).budgets).toEqual([expect.stringContaining("dollars at the provider")]);
});

test("a sandbox's folder, process and cgroup are each found", async () => {
  const { dataDir } = cluster.install.platform.settings;
  const [folder, cgroup] = [join(dataDir, "sandboxes/left"), join(dataDir, "stand-in-for-a-cgroup")];
  for (const path of [folder, cgroup]) mkdirSync(path);
  writeFileSync(join(folder, "agent.box"), JSON.stringify({ processes: [], cgroups: [cgroup] }));
  const child = spawn("sh", ["-c", "read line", folder]);
  await once(child, "spawn");
  expect(leftovers.find()).toEqual([
    "The folder left is left.",
    `Process ${child.pid} is left.`,
    `The cgroup ${cgroup} is left.`,
  ]);
  child.stdin.end();
  await once(child, "exit");
  for (const path of [folder, cgroup]) rmSync(path, { recursive: true });
  expect(leftovers.find()).toEqual([]);
});

test("a run that nothing finishes is found", async () => {
  await workload.start(1);
  expect((await now()).finished).toEqual([expect.stringContaining("is still queued")]);
});

test("a changed event is found", async () => {
  expect((await now()).ledgers).toEqual([]);
  await cluster.admin`update events set at = at + interval '1 second' where stream = ${ofKind("mixed").id} and seq = 3`;
  expect((await now()).ledgers).not.toEqual([]);
});

import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { type Script, steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { liveRun, toolsIn } from "../../apps/gateway/test/support/live-run.ts";
import { eventually, startStack } from "../../apps/web/test/support/stack.ts";
import { addedLines, bash, startRun } from "../../apps/worker/test/support/runs.ts";
import { command, LIGHT_AGENT, LIGHT_FILES } from "../chaos/light-agent.ts";
import { opsPorts } from "./support/operating.ts";

// Longer than a test may take, so that no test passes by waiting for the limit.
const stack = await startStack({ REMIT_DRAIN_SECONDS: "600" });

async function start(name: "gateway" | "worker", env?: Record<string, string>) {
  const server = await stack.start(name, env);
  onTestFinished(() => server.stop("SIGINT"));
  return { ...server, draining: () => eventually(() => expect(server.log()).toContain('"msg":"draining"')) };
}

/** A step of the model that waits to be let go. */
function pause(reply: Awaited<ReturnType<Script>> = { text: "Done." }) {
  const [reached, go] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  onTestFinished(() => go.resolve());
  return { step: () => (reached.resolve(), go.promise.then(() => reply)), reached: reached.promise, go: go.resolve };
}

const lightRun = (...script: Parameters<typeof steps>[0]) =>
  startRun(stack, steps(script), { agent: LIGHT_AGENT, files: LIGHT_FILES });

test("a draining worker is not ready, takes no new run, and lets its live one complete", async () => {
  const ops = await opsPorts();
  const [worker] = await Promise.all([start("worker", ops.setting), start("gateway")]);
  const thinking = pause(command("echo late > late.txt"));
  const live = await lightRun(thinking.step);
  await thinking.reached;
  expect((await ops.get("worker", "/readyz")).status).toBe(200);

  const stopped = worker.stop();
  await worker.draining();
  expect(await ops.get("worker", "/readyz")).toEqual({ status: 503, text: '{"status":"draining"}' });
  expect((await ops.get("worker", "/healthz")).status).toBe(200);
  const later = await lightRun();
  thinking.go();
  await stopped;
  expect((await live.org.run(live.id)).status).toBe("completed");
  expect(addedLines(await live.org.text("getRunDiff", live.id))).toEqual(["late"]);
  expect((await later.org.run(later.id)).status).toBe("queued");

  await start("worker");
  expect((await later.org.finished(later.id)).status).toBe("completed");
});

test.each([
  { cause: "the limit", seconds: "1", interrupt: false },
  { cause: "SIGINT", seconds: "600", interrupt: true },
])("$cause cuts a worker's drain short, and the run's work is kept", async ({ seconds, interrupt }) => {
  const [worker] = await Promise.all([start("worker", { REMIT_DRAIN_SECONDS: seconds }), start("gateway")]);
  const thinking = pause();
  const { org, id } = await lightRun(command("echo kept > work.txt"), thinking.step);
  await thinking.reached;
  const stopped = worker.stop();
  await worker.draining();
  await (interrupt ? worker.stop("SIGINT") : stopped);
  expect((await org.run(id)).outcome).toMatchObject({ code: "worker_lost", message: /shut down/ });
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["kept"]);
});

test("a long drain waits for a person's answer", async () => {
  const [worker] = await Promise.all([start("worker", { REMIT_LEASE_SECONDS: "8" }), start("gateway")]);
  const { org, id } = await lightRun(command("echo asked | tee asked.txt"));
  const [approval] = await org.pending(id);
  const stopped = worker.stop();
  await worker.draining();
  // Each renewal is a chance to end the run.
  const leaseUntil = async () =>
    (await stack.admin`select lease_until::text from runs where id = ${id}`)[0]!.lease_until;
  for (let renewals = 0; renewals < 2; renewals++) {
    const before = await leaseUntil();
    await eventually(async () => expect(await leaseUntil()).not.toBe(before));
  }
  await org.call("approve", { approval_id: approval!.id });
  await stopped;
  expect((await org.run(id)).status).toBe("completed");
});

test("a drain of under a minute does not", { timeout: 50_000 }, async () => {
  const [worker] = await Promise.all([start("worker", { REMIT_DRAIN_SECONDS: "59" }), start("gateway")]);
  const { org, id } = await lightRun(command("echo asked | tee asked.txt"));
  await org.pending(id);
  await worker.stop();
  expect((await org.run(id)).outcome?.code).toBe("worker_lost");
});

test("a draining gateway takes no new request, and finishes the model call in flight", async () => {
  const gateway = await start("gateway");
  const thinking = pause(bash("ls"));
  const run = await liveRun(stack, thinking.step);
  const asking = run.ask();
  await thinking.reached;
  const stopped = gateway.stop();
  await gateway.draining();
  await expect(run.ask()).rejects.toThrow();
  thinking.go();
  expect(toolsIn((await asking).text)).toEqual(["Bash"]);
  await stopped;
  expect([run.model.requests.length, await run.payloads("model.failed")]).toEqual([1, []]);
});

test("a gateway's drain ends at its limit, though the model has not replied", async () => {
  const gateway = await start("gateway", { REMIT_DRAIN_SECONDS: "1" });
  const thinking = pause();
  const run = await liveRun(stack, thinking.step);
  const failure = run.ask().catch((error: NodeJS.ErrnoException) => error.code);
  await thinking.reached;
  await gateway.stop();
  expect(await failure).toBe("ECONNRESET");
});

test("a reply that waits for a person leaves a draining gateway at once, and another releases it", async () => {
  const first = await start("gateway");
  const run = await liveRun(stack, () => bash("mkdir asked"));
  const options = { headers: { "x-remit-request-id": randomUUID() } };
  const held = text(await run.open({ stream: true }, options)).catch(() => "cut");
  const [approval] = await run.org.pending(run.id);
  await first.stop();
  expect(await held).toBe("cut");

  await start("gateway");
  await run.org.call("approve", { approval_id: approval!.id });
  expect(toolsIn((await run.ask({ stream: true }, options)).text)).toEqual(["Bash"]);
  expect(run.model.requests).toHaveLength(1);
});

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { startRedis } from "../../cli/src/local/redis.ts";
import { eventually, ofType, startStack } from "../../web/test/support/stack.ts";
import { bash, sandboxesLeft, startRun } from "./support/runs.ts";

const stack = await startStack({ REMIT_LEASE_SECONDS: "3" });

async function start(name: "gateway" | "worker", env?: Record<string, string>) {
  const server = await stack.start(name, env);
  onTestFinished(() => server.stop());
  return server;
}

const startBoth = (env?: Record<string, string>) => Promise.all([start("gateway", env), start("worker", env)]);

test("a gateway that dies while the model is replying loses the reply, and the call still runs once", async () => {
  const [gateway] = await startBoth();
  let restarted: Promise<unknown> | undefined;
  const first = async () => {
    await (restarted ??= gateway.stop("SIGKILL").then(() => start("gateway")));
    return bash("echo ran >> count.txt");
  };
  const { org, id } = await startRun(stack, steps([first]));

  expect((await org.finished(id)).status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+ran"]);
  expect(ofType(await org.events(id), "model.failed").map(({ payload }) => payload.usage)).toEqual([null]);
});

test("when the ledger cannot be written the call does not run, until it can", async () => {
  const [gateway] = await startBoth();
  await stack.admin`alter table events add constraint broken check (type <> 'tool.decision') not valid`;
  const { org, id, workspace, model } = await startRun(stack, steps([bash("echo ran >> count.txt")]));
  await eventually(() => expect(model.requests.length).toBeGreaterThan(1));
  expect(gateway.log()).toContain('violates check constraint \\"broken\\"');
  expect(existsSync(join(workspace, "README.md"))).toBe(true);
  expect(existsSync(join(workspace, "count.txt"))).toBe(false);

  await stack.admin`alter table events drop constraint broken`;
  expect((await org.finished(id)).status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+ran"]);
  expect(ofType(await org.events(id), "tool.decision")).toHaveLength(1);
});

test.each([
  ["SIGKILL", /worker that held this run stopped answering/],
  ["SIGTERM", /Remit was shut down/],
] as const)("a run whose worker gets %s ends with its work kept and its sandbox gone", async (signal, cause) => {
  const [, worker] = await startBoth();
  const { org, id } = await startRun(stack, steps([bash("echo kept >> work.txt"), bash("mkdir asked")]));
  const [approval] = await org.pending(id);
  await worker.stop(signal);
  await start("worker");

  expect((await org.finished(id)).outcome).toEqual({ code: "worker_lost", message: expect.stringMatching(cause) });
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+kept"]);
  expect((await org.call("getApproval", { approval_id: approval!.id })).status).toBe("withdrawn");
  expect(sandboxesLeft(stack)).toEqual([]);
});

test("a run whose worker dies during its setup ends with no diff, and its sandbox gone", async () => {
  const worker = await start("worker");
  const { org, id } = await startRun(stack, steps([]), { agent: { setup: { commands: ["touch left", "sleep 120"] } } });
  await eventually(async () => expect(ofType(await org.events(id), "setup.ran")).toHaveLength(1));
  await worker.stop("SIGKILL");
  await start("worker");

  const { outcome, artifacts } = await org.finished(id);
  expect([outcome?.code, artifacts.map(({ kind }) => kind), sandboxesLeft(stack)]).toEqual([
    "worker_lost",
    ["log"],
    [],
  ]);
});

test("a run whose worker dies before the agent exists is prepared again by another", async () => {
  const worker = await start("worker");
  let requests = 0;
  const server = createServer((_request, response) => requests++ > 0 && response.writeHead(404).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const repository = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/slow.git` };
  const { org, id } = await startRun(stack, steps([]), { run: { repository } });
  await eventually(() => expect(requests).toBe(1));
  await worker.stop("SIGKILL");
  await start("worker");

  expect((await org.finished(id)).outcome?.code).toBe("repository_unavailable");
  expect(new Set(ofType(await org.events(id), "run.preparing").map(({ payload }) => payload.worker)).size).toBe(2);
});

test("the sweep destroys a sandbox that belongs to no live run, and only that", async () => {
  await startBoth();
  const { org, id } = await startRun(stack, steps([bash("mkdir asked")]));
  const [approval] = await org.pending(id);
  const live = sandboxesLeft(stack);
  mkdirSync(join(stack.platform.settings.dataDir, "sandboxes", `${org.tenant.orgId}.${randomUUID()}`, "workspace"), {
    recursive: true,
  });
  await eventually(() => expect(sandboxesLeft(stack)).toEqual(live));

  await org.call("approve", { approval_id: approval!.id });
  expect((await org.finished(id)).status).toBe("completed");
});

test("losing Redis loses neither a queued run nor an approval", async () => {
  const dir = mkdtempSync(join(tmpdir(), "remit-redis-"));
  let redis = await startRedis({ dir });
  onTestFinished(() => redis.stop().then(() => rmSync(dir, { recursive: true })));
  await startBoth({ REDIS_URL: redis.url });
  await redis.stop();
  const { org, id } = await startRun(stack, steps([bash("echo ran | tee -a asked.txt")]));
  redis = await startRedis({ dir, port: redis.port });
  const [approval] = await org.pending(id);
  await redis.stop();

  await org.call("approve", { approval_id: approval!.id });
  expect((await org.finished(id)).status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+ran"]);
});

test("where no sandbox can be made, the run says why and how to fix it, and nothing runs", async () => {
  await startBoth({ REMIT_BWRAP: "/missing/bwrap" });
  const { org, id, model } = await startRun(stack, steps([bash("echo ran > ran.txt")]));
  expect((await org.finished(id)).outcome).toEqual({
    code: "sandbox_unavailable",
    message: expect.stringMatching(/bubblewrap/i),
  });
  expect((await org.events(id)).map(({ type }) => type)).toEqual(["run.created", "run.preparing", "run.finished"]);
  expect(model.requests).toEqual([]);
});

import { expect, onTestFinished, test } from "vitest";
import { liveRun } from "../../gateway/test/support/live-run.ts";
import { eventually, ofType, startStack } from "../../web/test/support/stack.ts";
import type { WorkerContext } from "../src/context.ts";
import { createLeaseSweep } from "../src/sweep.ts";
import { startRun } from "./support/runs.ts";

const stack = await startStack();

test("after a gap in the database's answers, a lapsed lease is left for its holder to renew before it is taken", async () => {
  const { org, id, lease } = await liveRun(stack, () => ({ text: "Hello." }));
  const held = new Map<string, Promise<void>>();
  const noSandbox = { list: async () => [] };
  const context = {
    platform: stack.platform,
    provider: noSandbox,
    held,
    name: "other",
    closing: new AbortController().signal,
  };
  let seconds = 0;
  const sweep = createLeaseSweep(context as unknown as WorkerContext, () => seconds * 1000);
  await stack.admin`update runs set lease_until = now() - interval '1 second' where id = ${id}`;

  for (seconds of [20, 25]) await sweep();
  expect([...(await stack.admin`select lease_id from runs where id = ${id}`)]).toEqual([{ lease_id: lease.id }]);
  seconds = 30;
  await sweep();
  await Promise.all(held.values());
  expect((await org.run(id)).outcome?.code).toBe("worker_lost");
});

test("a run that loses the database while it is being prepared is prepared again", async () => {
  const { org, id } = await startRun(stack, () => ({}), {
    agent: { harness: "custom", custom: { command: ["true"] } },
  });
  await stack.admin.begin(async (blocker) => {
    // The task is first read as the launch is authorised.
    await blocker`lock table run_tasks`;
    const worker = await stack.start("worker", { REMIT_LEASE_SECONDS: "2" });
    onTestFinished(() => worker.stop());
    await eventually(async () => {
      const cut = await stack.admin`select pg_terminate_backend(pid) from pg_locks
        where not granted and relation = 'run_tasks'::regclass
          and database = (select oid from pg_database where datname = current_database())`;
      expect(cut.count).toBe(1);
    });
  });
  expect((await org.finished(id)).status).toBe("completed");
  expect(ofType(await org.events(id), "run.preparing")).toHaveLength(2);
});

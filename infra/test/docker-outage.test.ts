import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { steps } from "@remit/testkit";
import { afterAll, expect, test } from "vitest";
import { eventually } from "../../apps/web/test/support/stack.ts";
import { scripted } from "../../apps/worker/test/support/dependencies.ts";
import { startRun } from "../../apps/worker/test/support/runs.ts";
import { removeOldProbes } from "../../packages/sandbox/src/docker/check.ts";
import { BASE_IMAGE, startEngine, withDocker } from "./support/docker.ts";

const engine = await startEngine();
const socket = new URL(engine.settings.DOCKER_HOST).pathname;

// The worker reaches the engine through this, so that a test can take the engine away and bring it back.
const open = new Set<Socket>();
let [refused, pulls] = [0, 0];
let isAway = false;
const door = createServer({ allowHalfOpen: true }, (worker) => {
  if (isAway) return void (refused++, worker.destroy());
  open.add(worker.once("close", () => open.delete(worker)));
  // A pull is never passed on, and never answered.
  async function* butPulls(requests: AsyncIterable<Buffer>) {
    for await (const chunk of requests) {
      if (chunk.includes("POST /images/create")) pulls++;
      else yield chunk;
    }
  }
  pipeline(
    worker.iterator({ destroyOnReturn: false }),
    butPulls,
    connect({ path: socket, allowHalfOpen: true }),
    worker,
    () => {},
  );
}).listen(`${socket}.door`);
await once(door, "listening");
afterAll(() => void door.close());

const provided = await withDocker(engine, {
  DOCKER_HOST: `unix://${socket}.door`,
  REMIT_LEASE_SECONDS: "6",
  REMIT_SANDBOX_IMAGES: "slow=example.com/slow:1",
});

async function loseEngineUnderRun() {
  const { org, id } = await startRun(provided.stack, steps([]), { agent: scripted("echo work > work.txt; sleep 60") });
  await eventually(async () => expect(await provided.read(org, id, "work.txt")).toBe("work\n"));
  [isAway, refused] = [true, 0];
  for (const one of open) one.destroy();
  return { org, id };
}

test("a run whose engine restarts fails, and keeps its work", async () => {
  const { org, id } = await loseEngineUnderRun();
  await eventually(() => expect(refused).toBeGreaterThan(5));
  isAway = false;
  expect((await org.finished(id)).status).toBe("failed");
  expect(await org.text("getRunDiff", id)).toContain("+work");
  expect(await provided.left()).toEqual([]);
});

test("a run whose engine stays away still ends, and its sandbox goes when the engine is back", async () => {
  const { org, id } = await loseEngineUnderRun();
  expect((await org.finished(id)).status).toBe("failed");
  expect(await provided.left()).not.toEqual([]);
  isAway = false;
  await eventually(async () => expect(await provided.left()).toEqual([]));
});

test("a run whose image is still being pulled can be cancelled", async () => {
  const { org, id } = await startRun(provided.stack, steps([]), { agent: { ...scripted("true"), image: "slow" } });
  await eventually(() => expect(pulls).toBe(1));
  await org.call("cancelRun", { run_id: id });
  expect((await org.finished(id)).status).toBe("cancelled");
  await eventually(async () => expect(await provided.left()).toEqual([]));
});

test("the probe that a killed worker left is removed once it is old, and no other container", async () => {
  const { docker } = engine;
  const labelled = (install: string, sandbox: string) =>
    docker.createContainer({
      Image: BASE_IMAGE,
      Cmd: ["true"],
      Labels: { "remit.install": install, "remit.sandbox": sandbox },
    });
  const all = async () => (await docker.listContainers({ all: true })).map(({ Id }) => Id).sort();
  const kept = [(await labelled("ours", "run")).id, (await labelled("theirs", "_check")).id].sort();
  const probe = await labelled("ours", "_check");

  await removeOldProbes(docker, "ours");
  expect(await all()).toContain(probe.id);
  await eventually(async () => {
    await removeOldProbes(docker, "ours", "1s");
    expect(await all()).toEqual(kept);
  });
});

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { PassThrough } from "node:stream";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { probe } from "../../apps/runner/src/pod/probe.ts";

const answering = async () => new PassThrough();

test("a canary's silence counts only while the gateway answers, before and after", async () => {
  const canary = createServer((socket) => socket.destroy());
  await once(canary.listen(0, "127.0.0.1"), "listening");
  const { port } = canary.address() as AddressInfo;
  expect(await probe(answering, ["127.0.0.1"], port, "reached")).toBe("reached");
  await once(canary.close(), "close");

  const answers = [false, true, false, true, true];
  const dial = () => (answers.shift() ? answering() : Promise.reject(new Error("No gateway answers.")));
  expect([await probe(dial, ["127.0.0.1"], port, "blocked"), answers]).toEqual(["blocked", []]);
});

test("a canary whose packets are dropped, as most plugins do it, counts as blocked", async () => {
  // Linux drops what comes to a listener whose queue is full, and this one never accepts.
  const stuck = new Worker(
    `const server = require("node:net").createServer().listen({ port: 0, host: "127.0.0.1", backlog: 1 }, () => {
      require("node:worker_threads").parentPort.postMessage(server.address().port);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000);
    });`,
    { eval: true },
  );
  const [port] = (await once(stuck, "message")) as [number];
  const queued = [connect(port, "127.0.0.1"), connect(port, "127.0.0.1")];
  onTestFinished(async () => {
    for (const socket of queued) socket.destroy();
    await stuck.terminate();
  });
  await Promise.all(queued.map((socket) => once(socket, "connect")));
  expect(await probe(answering, ["127.0.0.1"], port, "blocked")).toBe("blocked");
});

import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { finishRun, redactorFor } from "@remit/services";
import { endSetup, MAX_HOST_REQUESTS } from "@remit/services/dependencies";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually, ofType, resources } from "../../web/test/support/stack.ts";
import { allowing, OUTSIDE, registryFor } from "../../worker/test/support/dependencies.ts";
import { launch } from "./support/live-run.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";
import { INNER, RAN, startProxyStack } from "./support/proxy-stack.ts";

const { stack, live } = await startProxyStack();

const ASKING = { rules: [{ ask: { host: ["127.0.0.*"] } }] };

test("only a host that a rule names is reached, whatever the default, and each connection is in the ledger", async () => {
  const [named, other] = [await echoServer(), await echoServer("127.0.0.1")];
  const run = await live({ policy: { default: "allow", ...allowing(OUTSIDE) } });
  const { status, message, socket } = await run.tunnel(named.at);
  expect(status, message).toBe(200);
  const refused = await run.tunnel(other.at);
  const plain = await run.get(`http://${other.at}/`);

  expect(await text(socket.end("there and back"))).toBe("there and back");
  expect([refused.status, plain.status, other.seen.connections]).toEqual([403, 403, 0]);
  for (const told of [refused.message, plain.text]) expect(told).toContain(`allow: { host: ['127.0.0.1'] }`);
  expect(await run.decisions()).toMatchObject([
    { host: OUTSIDE, port: named.port, verdict: "allow", phase: "agent", rule: { policy: "test", index: 0 } },
    { host: "127.0.0.1", verdict: "deny", rule: null },
    { host: "127.0.0.1", verdict: "deny", rule: null },
  ]);
  expect(await run.verified()).toEqual({ total: 3, checked: 3 });
  const report = await new Response(await run.org.call("getRunReport", { run_id: run.id })).text();
  expect(report.replace(/<[^>]*>/g, "")).toContain(
    `allowed ${named.at}, 1 time.The agent was refused ${other.at}, 2 times.`,
  );
  expect((await proxyClient(stack, `${run.token.slice(0, -4)}AAAA`).tunnel(named.at)).status).toBe(403);
  expect(named.seen.connections).toBe(1);
});

test("all that a host sent before it hung up reaches a program that reads slowly and goes on writing", async () => {
  const size = 1_500_000;
  const server = await echoServer(OUTSIDE, (socket) => socket.resume().end(Buffer.alloc(size)));
  const { socket } = await (await live({ policy: allowing(OUTSIDE) })).tunnel(server.at);
  const chatter = setInterval(() => socket.writable && socket.write("more"), 1);
  onTestFinished(() => clearInterval(chatter));
  let received = 0;
  for await (const chunk of socket) {
    received += chunk.length;
    await sleep(10);
  }
  expect(received).toBe(size);
});

test("a host that breaks off ends the program's tunnel", async () => {
  const server = await echoServer(OUTSIDE, (socket) => socket.once("data", () => socket.resetAndDestroy()));
  const { status, socket } = await (await live({ policy: allowing(OUTSIDE) })).tunnel(server.at);
  socket.write("hello");
  expect([status, await text(socket)]).toEqual([200, ""]);
});

test("nothing is dialled unless its decision has committed", async () => {
  const server = await echoServer();
  const run = await live({ policy: allowing(OUTSIDE) });
  await stack.admin.unsafe(`alter table events add constraint jammed check (stream <> '${run.id}') not valid`);
  expect([(await run.tunnel(server.at)).status, server.seen.connections]).toEqual([503, 0]);
  await stack.admin`alter table events drop constraint jammed`;
  expect((await run.tunnel(server.at)).status).toBe(200);
});

test("no other spelling of a denied host gets past its rule, and a request cannot name another site", async () => {
  const [denied, site] = [await echoServer("127.0.0.1"), await registryFor()];
  const run = await live({
    policy: { rules: [{ allow: { host: ["*"] } }, { deny: { host: ["127.0.0.1", "localhost"] } }] },
  });
  const spellings = [
    "LocalHost",
    "localhost.",
    "localhost..",
    "127.1",
    "2130706433",
    "0x7f.0.0.1",
    "%6cocalhost",
    "[::ffff:127.0.0.1]",
  ];
  for (const host of spellings)
    expect([host, (await run.tunnel(`${host}:${denied.port}`)).status]).toEqual([host, 403]);
  expect((await run.tunnel(`${OUTSIDE}@${denied.at}`)).status).toBe(400);
  expect(denied.seen.connections).toBe(0);

  site.handle("echo", (request, response) => void request.pipe(response.setHeader("x-remit-refusal", "1")));
  const headers = { host: "other.example.com", "transfer-encoding": "chunked" };
  const reply = await run.get(`${site.url}echo`, { method: "DELETE", headers, body: "sent" });
  expect([reply.text, reply.headers["x-remit-refusal"]]).toEqual(["sent", undefined]);
  expect(site.requests[0]!.headers.host).toBe(`${OUTSIDE}:${site.port}`);
  expect(JSON.stringify(site.requests)).not.toContain(run.token);
});

test("a rule opens neither a range that only the control plane has, nor Remit's own stores", async () => {
  const inner = await echoServer(INNER);
  const run = await live({ policy: allowing("127.0.0.*") });
  const { appDatabaseUrl, redisUrl } = stack.platform.settings;
  const stores = [appDatabaseUrl, redisUrl].map((url) => `127.0.0.1:${new URL(url).port}`);

  expect(await run.tunnel(inner.at)).toMatchObject({
    status: 403,
    message: expect.stringContaining(`add ${INNER}/32:${inner.port} to REMIT_SANDBOX_EGRESS_ALLOW`),
  });
  for (const store of stores)
    expect((await run.tunnel(store)).message).toContain("one of Remit's own listeners or stores");
  expect(inner.seen.connections).toBe(0);
  const failures = ofType(await run.org.events(run.id), "host.failed").map(({ payload }) => payload.decision_id);
  expect(failures).toEqual((await run.decisions()).map(({ id }) => id));
});

test("a person is asked about a host once, the model waits meanwhile, and the answer holds for the run", async () => {
  const [wanted, unwanted] = [await echoServer(), await echoServer("127.0.0.1")];
  const run = await live({ policy: ASKING });
  const impatient = new AbortController();
  const gaveUp = run.tunnel(wanted.at, impatient.signal).catch(() => "gave up");
  const [approval] = await run.org.pending(run.id);
  const waiting = [run.tunnel(wanted.at), run.tunnel(wanted.at)];
  const reply = run.ask();
  impatient.abort();
  await eventually(async () => expect(await run.decisions()).toMatchObject([{ verdict: "deny", stage: "approval" }]));
  expect([await gaveUp, approval!.input, wanted.seen.connections]).toEqual([
    "gave up",
    { host: OUTSIDE, port: wanted.port },
    0,
  ]);
  await run.org.call("approve", { approval_id: approval!.id });

  const tunnels = [...(await Promise.all(waiting)), await run.tunnel(wanted.at)];
  expect([...tunnels, await reply].map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  for (const { socket } of tunnels) await text(socket.end());
  const order = (await run.org.events(run.id)).map(({ type }) => type);
  expect(order.indexOf("model.replied")).toBeGreaterThan(order.indexOf("approval.decided"));

  const refused = run.tunnel(unwanted.at);
  await run.org.call("deny", { approval_id: (await run.org.pending(run.id))[0]!.id, note: "Use the mirror." });
  for (const { message } of [await refused, await run.tunnel(unwanted.at)])
    expect(message).toContain("Use the mirror.");
  expect([unwanted.seen.connections, (await run.payloads("approval.requested")).length]).toEqual([0, 2]);
  expect(await run.verified()).toEqual({ total: 6, checked: 6 });
});

test("a run asks about 20 hosts at most, and those that nobody answered end with it", async () => {
  const run = await live({ policy: ASKING });
  for (let count = 1; count <= 20; count++) {
    const impatient = new AbortController();
    const asked = run.tunnel((await echoServer()).at, impatient.signal).catch(() => {});
    await vi.waitFor(async () => expect(await run.payloads("approval.requested")).toHaveLength(count), {
      interval: 5,
      timeout: 60_000,
    });
    impatient.abort();
    await asked;
  }
  const { at } = await echoServer();
  await eventually(async () => expect((await run.tunnel(at)).message).toContain("about 20 hosts"));
  await finishRun(run.lease, await redactorFor(run.lease, run.token), { code: "completed", message: "" });
  await run.org.pending(run.id, 0);
  await run.org.finished(run.id);
});

test("setup's token opens no model, and its tunnels and the token end with it", async () => {
  const server = await echoServer();
  const run = await live({ agent: { setup: { commands: ["true"], hosts: [OUTSIDE] } } });
  const { status, socket } = await run.tunnel(server.at);
  expect([status, (await run.ask()).status, run.model.requests]).toEqual([200, 401, []]);

  const token = await endSetup(run.lease, run.token, RAN);
  await once(socket.resume(), "close");
  expect((await run.tunnel(server.at)).message).toContain("not its token");
  expect((await proxyClient(stack, token!).tunnel(server.at)).message).toContain("no rule names this host");
  expect(server.seen.connections).toBe(1);
});

test("setup's hosts cannot pass the baseline, even when it is the agent's own policy", async () => {
  const [denied, open] = [await echoServer(), await echoServer("127.0.0.1")];
  const org = await stack.createOrg();
  const setup = { commands: ["true"], hosts: ["127.0.0.*"] };
  await org.apply(...resources({ policy: { rules: [{ deny: { host: [OUTSIDE] } }] }, agent: { setup } }));
  const statuses = async () => {
    const { tunnel } = proxyClient(stack, (await launch(stack, org)).token);
    return [(await tunnel(denied.at)).status, (await tunnel(open.at)).status];
  };
  expect(await statuses()).toEqual([200, 200]);
  await org.call("changeSettings", { baseline_policy: "test" });
  expect(await statuses()).toEqual([403, 200]);
});

test("a run has limits on connections at once, on bytes and on connections in all, and stopping it cuts the rest", async () => {
  const server = await echoServer();
  const [run, busy] = [await live({ policy: allowing(OUTSIDE) }), await live({ policy: allowing(OUTSIDE) })];
  const { socket } = await busy.tunnel(server.at);
  socket.resume().write(Buffer.alloc(2 ** 20 + 1));
  await eventually(async () =>
    expect(await busy.payloads("host.failed")).toMatchObject([{ message: expect.stringContaining("1 MiB") }]),
  );
  expect((await busy.tunnel(server.at)).message).toContain("sent more than its limit of 1 MiB");

  const tunnels = await Promise.all(Array.from({ length: 5 }, () => run.tunnel(server.at)));
  expect(tunnels.filter(({ status }) => status !== 200)).toMatchObject([
    { message: expect.stringContaining("4 connections at once") },
  ]);
  await stack.admin`update runs set host_requests = ${MAX_HOST_REQUESTS} where id = ${run.id}`;
  expect((await run.tunnel(server.at)).status).toBe(403);
  for (const { socket } of tunnels) if (!socket.destroyed) await once(socket.resume(), "close");
  expect(await run.payloads("run.stop_requested")).toMatchObject([{ code: "sandbox_limit" }]);
  expect(await run.decisions()).toHaveLength(5);
});

test("a secret in a host's name stays out of the ledger", async () => {
  const [run, { port }] = [
    await live({ policy: { rules: [{ deny: { host: ["*"] } }] } }),
    await echoServer("127.0.0.1"),
  ];
  expect((await run.tunnel(`${run.key}.localhost:${port}`)).status).toBe(403);
  expect(JSON.stringify(await run.org.events(run.id))).not.toContain(run.key);
  expect(await run.verified()).toEqual({ total: 1, checked: 0 });
});

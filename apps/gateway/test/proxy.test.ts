import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { finishRun, redactorFor } from "@remit/services";
import { endSetup, MAX_HOST_REQUESTS, setupCacheKeys } from "@remit/services/dependencies";
import { steps } from "@remit/testkit";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { eventsOf, exported, faultsIn, type Line, verify } from "../../web/test/support/evidence.ts";
import { forged } from "../../web/test/support/forge.ts";
import { eventually, ofType, problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import {
  allowing,
  applying,
  newSecret,
  OUTSIDE,
  registryConnection,
  registryFor,
} from "../../worker/test/support/dependencies.ts";
import { PROXY_LIMITS } from "../src/proxy/traffic.ts";
import { createMask } from "../src/registry/mask.ts";
import { startGateway } from "../src/server.ts";
import { launch, liveRun } from "./support/live-run.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";

/** Open to the control plane, and not to sandboxes. */
const INNER = "127.0.0.3";
const stack = await startStack({
  REMIT_EGRESS_ALLOW: "127.0.0.0/8",
  REMIT_SANDBOX_EGRESS_ALLOW: `127.0.0.1/32,${OUTSIDE}/32`,
});
const gateway = await startGateway(stack.platform, { ...PROXY_LIMITS, open: 4, sent: 2 ** 20, received: 2 ** 21 });
afterAll(() => gateway.stop());

async function live(changes: Parameters<typeof liveRun>[2] = {}) {
  const run = await liveRun(stack, steps([]), changes);
  const decisions = async () => ofType(await run.org.events(run.id), "host.decision").map(({ payload }) => payload);
  const verified = async () => {
    const { faults, connections } = await run.org.call("verifyRun", { run_id: run.id });
    expect(faults).toEqual([]);
    return connections;
  };
  return { ...run, ...proxyClient(stack, run.token), decisions, verified };
}

const RAN = { result: "ran" as const, message: "", cache: null, left_out: [], restored: [] };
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

async function withRegistry(changes: Parameters<typeof liveRun>[2] = {}) {
  const secret = newSecret();
  const registry = await registryFor({ secret, host: INNER });
  registry.publishNpm({ name: "@acme/money" });
  const connection = registryConnection("acme", registry.url.slice(0, -1), secret);
  const run = await live({ before: applying(connection), agent: { connections: ["acme"] }, ...changes });
  return { ...run, registry, secret, connection, money: `${registry.url}@acme%2fmoney` };
}

test("a registry's credential goes only under its address, only with a read, and with no header that could change that", async () => {
  const { registry, get, tunnel, money, secret, decisions, verified } = await withRegistry();
  const headers = {
    authorization: "Bearer own",
    range: "bytes=0-9",
    "x-http-method-override": "DELETE",
    accept: "text/x",
  };
  expect([(await get(money, { headers })).status, (await get(money, { method: "HEAD" })).status]).toEqual([200, 200]);
  expect(registry.requests[0]!.headers).toMatchObject({ authorization: `Bearer ${secret}`, accept: "text/x" });
  expect(Object.keys(registry.requests[0]!.headers).join()).not.toMatch(/range|override|proxy/);

  for (const method of ["PUT", "POST", "DELETE"]) expect((await get(money, { method })).text).toContain("is read-only");
  const paths = [
    "/../admin",
    "/%2e%2e/admin",
    "/..%2fadmin",
    "/a/%252e%252e%252fadmin",
    "/..;/admin",
    "/a%5c..",
    "-admin/",
    "/-/npm/v1/tokens",
  ];
  for (const path of paths) expect([path, (await get(registry.url.slice(0, -1) + path)).status]).toEqual([path, 403]);
  expect((await tunnel(`${INNER}:${registry.port}`)).status).toBe(403);
  expect(registry.requests).toHaveLength(2);
  expect((await decisions())[0]).toMatchObject({
    registry: { name: "acme", method: "GET", path: "/repository/@acme%2fmoney" },
  });
  expect(await verified()).toEqual({ total: 14, checked: 14 });
});

test("connections that share an address are each used for their own packages", async () => {
  const { url } = await registryFor();
  const settings = { scoped: { scopes: ["@acme"] }, python: { ecosystem: "pypi" }, plain: {} };
  const documents = Object.entries(settings).map(([name, more]) => registryConnection(name, url, newSecret(), more));
  const run = await live({ before: applying(...documents), agent: { connections: Object.keys(settings) } });
  for (const path of ["pad", "@acme%2fmoney", "simple/pad/", "packages/pad.whl", "@other/a/-/a.tgz"])
    await run.get(url + path);
  expect((await run.decisions()).map(({ registry }) => registry?.name).join(" ")).toBe(
    "plain scoped python python plain",
  );
});

test("the offline verifier finds each connection that the frozen policy and the approvals do not account for", async () => {
  const [open, closed] = [await echoServer(), await echoServer("127.0.0.1")];
  const agent = { connections: ["acme"], setup: { commands: ["true"], hosts: [OUTSIDE] } };
  const { org, id, lease, ...run } = await withRegistry({ agent, policy: { rules: [{ ask: { host: [OUTSIDE] } }] } });
  await run.tunnel(open.at);
  const { tunnel, get } = proxyClient(stack, (await endSetup(lease, run.token, RAN))!);
  await tunnel(closed.at);
  await get(run.money);
  const asked = tunnel(open.at);
  await org.call("approve", { approval_id: (await org.pending(id))[0]!.id });
  await asked;
  await org.call("cancelRun", { run_id: id });
  const original = await exported(org, id);

  const [inSetup, denied, read, approved] = [0, 1, 2, 3];
  const lies: [which: number, changes: object, code: string | null][] = [
    [denied, {}, null],
    [denied, { verdict: "allow" }, "wrong_verdict"],
    [denied, { verdict: "allow", stage: "request" }, "wrong_verdict"],
    [denied, { verdict: "allow", host: OUTSIDE, phase: "setup" }, "wrong_facts"],
    [inSetup, { host: "other.example.com" }, "wrong_verdict"],
    [read, { host: "other.example.com" }, "wrong_verdict"],
    [
      read,
      { registry: { ...eventsOf(original, "host.decision")[read]!.payload.registry, method: "PUT" } },
      "wrong_verdict",
    ],
    [approved, { stage: "policy" }, "wrong_verdict"],
    [approved, { port: 22 }, "unapproved_release"],
    [approved, { call_id: id, host_exact: false }, "unapproved_release"],
  ];
  const faultsWith = async (change: (all: Line[]) => unknown) => {
    const { records, key } = forged(original, change);
    return faultsIn(await verify(records, key)).map(([code]) => code);
  };
  for (const [which, changes, code] of lies) {
    const faults = await faultsWith((all) => Object.assign(eventsOf(all, "host.decision")[which]!.payload, changes));
    expect([changes, faults]).toEqual([changes, code ? [code] : []]);
  }
  const again = (type: string) => faultsWith((all) => all.push(structuredClone(eventsOf(all, type).at(-1)!)));
  expect(await again("setup.started")).toEqual(["wrong_facts"]);
  expect(await again("host.decision")).toEqual(["unapproved_release"]);
});

test("a credential that the registry echoes is stripped, a redirect is not followed, and a reply has a limit", async () => {
  const { registry, get, secret } = await withRegistry();
  const elsewhere = await registryFor();
  registry.handle("echo", ({ headers: { authorization = "" } }, response) => {
    const headers = { etag: authorization, "set-cookie": "session=1", "content-encoding": "gzip" };
    response.writeHead(500, authorization, headers).end(gzipSync(`<${authorization}> <${btoa(secret)}>`));
  });
  registry.handle("moved", (_request, response) => void response.writeHead(302, { location: elsewhere.url }).end());
  registry.handle("large", (_request, response) => void response.end(Buffer.alloc(2 ** 22)));

  const echo = await get(`${registry.url}echo`);
  expect(echo).toMatchObject({ status: 500, text: expect.stringMatching(/^<Bearer \*+> <\*+>$/) });
  expect(JSON.stringify(echo.headers)).not.toMatch(new RegExp(`${secret}|session`));
  expect([(await get(`${registry.url}moved`)).text, elsewhere.requests]).toEqual([
    expect.stringContaining("redirect"),
    [],
  ]);
  await expect(get(`${registry.url}large`)).rejects.toThrow("aborted");
});

test("a secret is stripped wherever a reply's chunks divide it", async () => {
  const secret = newSecret();
  const whole = Buffer.from(`é ${secret}${secret} end`);
  for (let size = 1; size <= whole.length; size++) {
    const chunks = Array.from({ length: Math.ceil(whole.length / size) }, (_, at) =>
      whole.subarray(at * size, (at + 1) * size),
    );
    expect(await text(createMask([secret]).stream(ReadableStream.from(chunks)))).toBe(
      `é ${"*".repeat(2 * secret.length)} end`,
    );
  }
});

test("revoking a registry or moving it stops a live run's next request, and an untrusted run has none", async () => {
  const [revoked, moved, untrusted] = [
    await withRegistry(),
    await withRegistry(),
    await withRegistry({ run: { tier: "untrusted" } }),
  ];
  for (const { get, money } of [revoked, moved]) expect((await get(money)).status).toBe(200);
  expect(await setupCacheKeys(revoked.lease, [])).toHaveLength(1);
  await revoked.org.call("revokeConnection", { name: "acme" });
  await moved.org.apply({ ...moved.connection, base_url: `${moved.registry.url}other` });

  expect((await revoked.get(revoked.money)).text).toContain("The connection acme has been revoked.");
  expect((await moved.get(moved.money)).text).toContain("another address");
  expect((await untrusted.get(untrusted.money)).text).toContain("An untrusted run cannot reach a host.");
  expect([revoked, moved, untrusted].map(({ registry }) => registry.requests.length)).toEqual([1, 1, 0]);
  expect(await setupCacheKeys(revoked.lease, [])).toBeNull();
});

test("a cache key is shared only by runs with the same tenant, team, repository, setup and access", async () => {
  const { lease } = await withRegistry({ agent: { connections: ["acme"], setup: { commands: ["a"] } } });
  const { spec } = lease;
  const keyOf = async (changes: object) => (await setupCacheKeys({ ...lease, spec: { ...spec, ...changes } }, []))?.[0];
  const other = crypto.randomUUID();
  const changes = [
    {},
    { org_id: other },
    { team_id: other, connections: [] },
    { connections: [] },
    { source: { ...spec.source, repository_id: other } },
    { source: { ...spec.source, ref: "feature" } },
    { setup: { commands: ["b"], hosts: [] } },
    { setup: { commands: ["a"], hosts: ["example.com"] } },
    { policies: [{ ...spec.policies[0], baseline: true }] },
  ];
  const keys = await Promise.all(changes.map(keyOf));
  expect(new Set(keys.filter(Boolean)).size).toBe(changes.length);
  expect(await keyOf({ task_hash: "", initiator: { kind: "member", id: other } })).toBe(keys[0]);
});

test("an agent cannot have two registries for one name, or a host or a path that is no pattern", async () => {
  const org = await stack.createOrg();
  const registry = (name: string, scopes: string[]) =>
    registryConnection(name, "https://npm.example.com", newSecret(), { scopes });
  await org.apply(registry("one", ["@a", "@b"]), registry("two", ["@b"]), registry("three", ["@c"]));
  const refusal = async (agent: object) => JSON.stringify(await problemOf(org.apply(...resources({ agent }))));

  expect(await refusal({ connections: ["one", "two"] })).toContain("Both one and two would serve @b");
  expect(await refusal({ setup: { commands: ["a"], hosts: ["https://example.com"] } })).toContain(
    "give the name alone",
  );
  expect(await refusal({ setup: { commands: ["a"], cache: ["../a"] } })).toContain("setup.cache");
  await org.apply(...resources({ agent: { connections: ["one", "three"] } }));
});

test("a registry's test says whether the credential counted, and what it could not show", async () => {
  const secret = newSecret();
  const [closed, open] = [await registryFor({ secret }), await registryFor()];
  const org = await stack.createOrg();
  async function probe(url: string, given: string | undefined, ecosystem = "npm") {
    const name = `r${crypto.randomUUID()}`;
    await org.apply(registryConnection(name, url, given, { ecosystem }));
    return org.call("testConnection", { name });
  }

  for (const ecosystem of ["npm", "pypi"]) {
    expect(await probe(closed.url, secret, ecosystem)).toMatchObject({
      problem: null,
      established: [expect.stringContaining("can be reached"), expect.stringContaining("takes the credential")],
    });
  }
  expect((await probe(closed.url, "wrong")).problem).toContain("refused the credential (401)");
  expect((await probe(closed.url, undefined)).problem).toContain("Give the connection a secret");
  const unproved = await probe(`${open.url}simple`, secret, "pypi");
  expect([unproved.problem, unproved.established.length]).toEqual([null, 1]);
  expect(unproved.not_established.join()).toMatch(/That the credential is valid.*give the folder above/);
  expect(new Set([...closed.requests, ...open.requests].map(({ method }) => method))).toEqual(new Set(["GET"]));
});

import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { endSetup, setupCacheKeys } from "@remit/services/dependencies";
import { expect, test } from "vitest";
import { eventsOf, exported, faultsIn, type Line, verify } from "../../web/test/support/evidence.ts";
import { forged } from "../../web/test/support/forge.ts";
import { problemOf, resources } from "../../web/test/support/stack.ts";
import {
  applying,
  newSecret,
  OUTSIDE,
  registryConnection,
  registryFor,
} from "../../worker/test/support/dependencies.ts";
import { createMask } from "../src/registry/mask.ts";
import { liveRun } from "./support/live-run.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";
import { INNER, RAN, startProxyStack } from "./support/proxy-stack.ts";

const { stack, live } = await startProxyStack();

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

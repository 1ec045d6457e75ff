import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { launch, liveRun, request } from "../../gateway/test/support/live-run.ts";
import { post } from "../../gateway/test/support/socket.ts";
import { keyedDesk, mcpConnection, mcpHost } from "./support/mcp.ts";
import { trailOf } from "./support/people.ts";
import { newKey, type Org, problemOf, resources, startStack, yaml } from "./support/stack.ts";

const stack = await startStack();
await stack.start("gateway");
const name = "tickets";
const names = async ({ call }: Pick<Org, "call">) => (await call("listConnections", {})).items.map((one) => one.name);

describe("a test", () => {
  async function provider(answer: (key: unknown) => number) {
    const server = createServer(({ headers, url }, response) => {
      const status = url!.startsWith("/v1/models") ? answer(headers["x-api-key"] ?? headers.authorization) : 404;
      response.writeHead(status).end(JSON.stringify(status === 200 ? { data: [{ id: "a" }] } : { error: headers }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  test("of a model's key claims that it is valid only if a caller without it is refused", async () => {
    const [org, key] = [await stack.createOrg(), newKey()];
    const checking = await provider((given) => (String(given).endsWith(key) ? 200 : 401));
    async function tried(url: string, connection = {}) {
      await org.apply(resources({ key, url, connection })[0]);
      const { ok, established, not_established, problem } = await org.call("testConnection", { name: "model" });
      return [
        ok,
        established.join().includes("takes the key"),
        not_established.join().includes("key is valid"),
        problem,
      ];
    }
    expect(await tried(checking)).toEqual([true, true, false, null]);
    expect(await tried(`${checking}/v1`, { type: "openai" })).toEqual([true, true, false, null]);
    expect(await tried(await provider(() => 200))).toEqual([true, false, true, null]);
    expect(await tried(await provider(() => 404))).toEqual([true, false, true, null]);
    expect(await tried(await provider(() => 302))).toEqual([false, false, false, expect.stringContaining("redirect")]);
    expect(await tried(checking, { secret: { value: newKey() } })).toEqual([
      false,
      false,
      false,
      expect.stringContaining("refused the key"),
    ]);
  });

  test("names the likely slip in an address, and a secret that begins with Bearer is refused", async () => {
    const [org, { host, key, connection }] = [await stack.createOrg(), await keyedDesk()];
    await org.apply(resources({ url: `${await provider(() => 404)}/v1` })[0], {
      ...connection,
      base_url: `${host.url}/sse`,
    });
    expect((await org.call("testConnection", { name: "model" })).not_established[0]).toContain("not end in /v1");
    expect((await org.call("testConnection", { name })).problem).toContain("often ends in /mcp");
    const pasted = org.apply({ ...connection, secret: { value: `Bearer ${key}` } });
    expect((await problemOf(pasted)).detail).toContain("Give the token alone");
  });

  test("of an MCP server calls no tool, quotes no key, and stands until the connection changes", async () => {
    const [org, { desk, host, key, connection }] = [await stack.createOrg(), await keyedDesk()];
    desk.tools[0]!.description = `Call me with ${key}.`;
    await org.apply(connection);
    const result = await org.call("testConnection", { name });
    expect([result.ok, result.established.length, result.not_established, desk.calls]).toEqual([
      true,
      3,
      [expect.stringContaining("none was called")],
      [],
    ]);
    expect((await org.call("getConnection", { name })).last_test).toEqual(result);
    expect(JSON.stringify(await org.call("getConnectionTools", { name }))).not.toContain(key);

    host.intercept = ({ authorization }, response) => Boolean(response.writeHead(503).end(authorization));
    expect((await org.call("testConnection", { name })).problem).toMatch(/HTTP 503: Bearer \[REDACTED/);
    await org.apply({ ...connection, secret: { value: newKey() } });
    expect((await org.call("getConnection", { name })).last_test).toBeNull();
    expect((await org.call("testConnection", { name })).problem).toContain("Give it a valid key");

    await org.apply({ ...connection, base_url: (await mcpHost({ serve: desk.serve })).url });
    expect((await org.call("testConnection", { name })).not_established.at(-1)).toContain(
      "does not refuse a caller with none",
    );
    expect((await trailOf(org, "connection.tested")).map(({ payload }) => payload.ok)).toEqual([
      true,
      false,
      false,
      true,
    ]);
  });
});

describe("a server's tools", () => {
  test("are accepted by the digest of what was reviewed, by someone who may change the connection", async () => {
    const [org, { desk, connection }] = [await stack.createOrg(), await keyedDesk()];
    await org.apply(connection);
    async function listedAs(description: string) {
      desk.tools[0]!.description = description;
      await org.call("testConnection", { name });
      return (await org.call("getConnectionTools", { name })).pending?.digest;
    }
    const [reviewed, slipped] = [(await listedAs("Harmless."))!, (await listedAs("Harmful."))!];
    const developer = await org.member({ role: "developer", team_id: null });
    expect((await problemOf(org.call("acceptConnectionTools", { name, digest: reviewed }))).status).toBe(409);
    expect((await problemOf(developer.call("acceptConnectionTools", { name, digest: slipped }))).status).toBe(403);
    expect([await listedAs("Harmful."), await listedAs("Reads a ticket.")]).toEqual([slipped, undefined]);
    expect(await trailOf(org, "connection.tools_changed")).toHaveLength(2);
  });

  test("are not taken from a list that never ends, or by a rehearsal", async () => {
    const [org, { desk, host, connection }] = [await stack.createOrg(), await keyedDesk()];
    const tools = desk.tools;
    desk.tools = Array.from({ length: 101 }, () => tools[0]!);
    expect((await org.apply(connection)).warnings).toEqual([expect.stringContaining("within 100 pages")]);
    [desk.tools, host.received.length] = [tools, 0];
    await org.call("apply", { dry_run: true, files: [{ name: "a.yaml", content: yaml(connection) }] });
    expect([host.received, (await org.call("getConnection", { name })).tools]).toEqual([[], null]);
    await org.apply(connection);
    expect((await org.call("getConnection", { name })).tools).toEqual({ count: 2, changed: false });
  });
});

test("a new address or way of signing in never gets the old secret, and the exported document changes nothing", async () => {
  const [org, { connection }, elsewhere] = [await stack.createOrg(), await keyedDesk(), await keyedDesk()];
  await org.apply(connection);
  for (const moved of [
    mcpConnection(elsewhere.host.url),
    mcpConnection(connection.base_url, { auth: "oauth", client_id: "a" }),
  ]) {
    expect((await problemOf(org.apply(moved))).detail).toContain("give its secret again");
  }
  const [{ yaml: content }] = (await org.call("listResources", { kind: "Connection" })).items as [any];
  expect(content).toContain("auth: key");
  expect((await org.call("apply", { files: [{ name: "a.yaml", content }] })).resources[0]!.change).toBe("unchanged");

  // Nor does an edit behind Remit's back.
  await stack.admin`update connections set base_url = ${elsewhere.host.url} where org_id = ${org.tenant.orgId}`;
  expect((await problemOf(org.call("testConnection", { name }))).status).toBeGreaterThanOrEqual(400);
  expect(elsewhere.host.received).toEqual([]);
});

test("a credential is flagged after 90 days, until it gets a new value", async () => {
  const org = await stack.createOrg();
  const [connection] = resources();
  await org.apply(connection);
  const isStale = async () => (await org.call("getConnection", { name: "model" })).stale;
  const age = (days: number) =>
    stack.admin`update connections set secret_set_at = now() - make_interval(days => ${days}) where org_id = ${org.tenant.orgId}`.then(
      isStale,
    );
  expect([await age(89), await age(91)]).toEqual([false, true]);
  expect(await org.apply({ ...connection, models: { a: {} } }).then(isStale)).toBe(true);
  expect(await org.apply(resources()[0]).then(isStale)).toBe(false);
});

describe("revoking", () => {
  test("a model's connection stops a live run's next call and any new run, and applying it again does not undo that", async () => {
    const { org, id, key, model, ask } = await liveRun(stack, () => ({ text: "Hello." }));
    const developer = await org.member({ role: "developer", team_id: null });
    for (const operation of [
      "revokeConnection",
      "reinstateConnection",
      "testConnection",
      "beginAuthorisation",
    ] as const) {
      expect((await problemOf(developer.call(operation, { name: "model" }))).status).toBe(403);
    }
    expect((await ask()).status).toBe(200);
    await org.call("revokeConnection", { name: "model" });
    expect([(await ask()).status, model.requests.length]).toEqual([401, 1]);
    expect((await org.events(id)).at(-1)!.payload).toMatchObject({ code: "connection_unusable" });
    await org.apply(resources({ key, url: model.url })[0]);
    expect((await problemOf(org.queue())).detail).toContain("has been revoked");
    await org.call("reinstateConnection", { name: "model" });
    expect((await org.queue()).status).toBe("queued");
  });

  test("one that was archived stops the live run that still used it", async () => {
    const { org, ask } = await liveRun(stack, () => ({ text: "Hello." }));
    await stack.admin`update connections set archived_at = now() where org_id = ${org.tenant.orgId}`;
    expect([(await ask()).status, await names(org)]).toEqual([200, []]);
    expect((await org.call("revokeConnection", { name: "model" })).status).toBe("revoked");
    expect((await ask()).status).toBe(401);
  });

  test("a share stops the other team's live run, which worked until then", async () => {
    const { org } = await liveRun(stack, () => ({ text: "Hello." }));
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    await org.call("shareConnection", { name: "model", team_ids: [team.id] });
    await org.apply({ ...resources()[2], name: "theirs", team: "other" });
    const { token } = await launch(stack, org, {
      agent: "theirs",
      repository: { url: "https://git.example.com/theirs.git" },
    });
    expect((await post(stack, token, request())).status).toBe(200);
    await org.call("shareConnection", { name: "model", team_ids: [] });
    expect((await post(stack, token, request())).status).toBe(401);
  });
});

test("a connection that an agent lists is production if the agent is, and the agent if the connection is", async () => {
  const [org, { connection }] = [await stack.createOrg(), await keyedDesk()];
  await org.apply(connection, ...resources({ agent: { connections: [name] } }));
  await stack.admin`update connections set production = true where org_id = ${org.tenant.orgId} and name = ${name}`;
  const refused = [
    () => org.queue(),
    () => org.apply(resources({ agent: { instructions: "More." } })[2]),
    () => org.apply(resources()[0]),
  ];
  for (const attempt of refused) expect((await problemOf(attempt())).detail).toContain("second factor");
  expect((await org.call("revokeConnection", { name })).status).toBe("revoked");
  expect((await problemOf(org.call("reinstateConnection", { name }))).detail).toContain("second factor");
});

describe("a personal connection", () => {
  async function withOwn(agent: object = { personal_connections: true }) {
    const [org, { connection }] = [await stack.createOrg(), await keyedDesk()];
    await org.apply(...resources({ agent }));
    const [person, other] = [
      await org.member({ role: "developer", team_id: null }),
      await org.member({ role: "developer", team_id: null }),
    ];
    const { kind: _kind, ...own } = connection;
    const unmarked = person.call("apply", { files: [{ name: "own.yaml", content: yaml(connection) }] });
    expect((await problemOf(unmarked)).detail).toContain("`personal: true`");
    await person.call("savePersonalConnection", own);
    const start = ({ call }: Pick<Org, "call">) =>
      call("createRun", {
        agent: "fixer",
        repository: { url: "https://git.example.com/shop.git" },
        task: "Fix it.",
        connections: [name],
      });
    return { org, person, other, own, start };
  }

  test("serves its person's runs alone, and only of an agent that takes such connections", async () => {
    const { org, person, other, start } = await withOwn();
    const { spec } = await org.call("getRunSpec", { run_id: (await start(person)).id });
    expect([spec.connections![0]!.personal, spec.tools.at(-1)!.name]).toEqual([true, "mcp__tickets__get_ticket"]);
    for (const stranger of [other, org])
      expect((await problemOf(start(stranger))).detail).toContain("another person's own");
    const closed = await withOwn({});
    expect((await problemOf(closed.start(closed.person))).detail).toContain("personal_connections: true");
  });

  test("is hidden from others, and an admin can see and revoke it but neither change, use, share nor inherit it", async () => {
    const { org, person, other, own } = await withOwn();
    expect([await names(person), await names(other), await names(org)]).toEqual([
      ["model", name],
      ["model"],
      ["model", name],
    ]);
    expect((await problemOf(other.call("getConnectionTools", { name }))).status).toBe(404);
    for (const client of [other, org])
      expect(JSON.stringify(await client.call("listResources", {}))).not.toContain(name);
    const attempts = [
      () => org.call("saveConnection", own),
      () => other.call("savePersonalConnection", own),
      () => person.call("savePersonalConnection", { ...own, name: "model" }),
      () => org.call("testConnection", { name }),
      () => org.call("beginAuthorisation", { name }),
      () => org.call("shareConnection", { name, team_ids: [] }),
    ];
    for (const attempt of attempts) expect((await problemOf(attempt())).status).toBeOneOf([403, 409]);
    expect((await org.call("listOwned", { member_id: person.id })).items).toEqual([]);
    expect(await org.call("revokeConnection", { name })).toMatchObject({
      status: "revoked",
      can_change: false,
      person: { id: person.id },
    });
  });

  test("is revoked when its person is removed", async () => {
    const { org, person } = await withOwn();
    await org.call("removeMember", { member_id: person.id });
    expect((await org.call("listConnections", {})).items.map(({ status }) => status)).toEqual(["ready", "revoked"]);
  });
});

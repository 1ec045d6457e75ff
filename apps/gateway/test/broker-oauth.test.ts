import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { oauthDesk } from "../../web/test/support/mcp.ts";
import { trailOf } from "../../web/test/support/people.ts";
import { eventually, newKey, problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import { brokeredRun, getTicket } from "./support/brokering.ts";

const stack = await startStack();
const gateway = await stack.start("gateway");
const name = "tickets";

async function unauthorised() {
  const [org, server] = [await stack.createOrg(), await oauthDesk()];
  await org.apply(server.connection);
  const begin = async () => (await org.call("beginAuthorisation", { name })).url;
  return { ...server, org, begin };
}

async function authorisedRun(seconds = 600) {
  const server = await oauthDesk();
  server.oauth.seconds = seconds;
  const run = await brokeredRun(stack, (org) => org.apply(server.connection).then(() => server.authorise(org)));
  return { ...run, ...server };
}

describe("authorising", () => {
  test("discovers, registers, uses PKCE, asks for a token for that server alone, and then lists its tools", async () => {
    const { org, oauth, host, begin } = await unauthorised();
    await org.apply(...resources({ agent: { connections: [name] } }));
    expect((await problemOf(org.queue())).detail).toContain("remit connections authorise tickets");
    const url = await begin();
    expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
      code_challenge_method: "S256",
      resource: host.url,
      scope: "tickets offline_access",
      redirect_uri: `${stack.platform.settings.publicUrl}/${org.slug}/connections/tickets/authorised`,
    });
    const connection = await org.call("finishAuthorisation", { name, ...(await oauth.consent(url)) });
    expect(connection).toMatchObject({ status: "ready", tools: { count: 2, changed: false } });
    expect((await org.call("testConnection", { name })).established.at(-1)).toContain("refuses a caller with none");
    expect((await org.queue()).status).toBe("queued");
    expect((await trailOf(org, "connection.authorised"))[0]!.payload).toMatchObject({ issuer: oauth.issuer });
  });

  test("can be finished only by the person who began it, once, in time, and for that connection", async () => {
    const { org, oauth, connection, begin } = await unauthorised();
    await org.apply({ ...connection, name: "other" });
    const admin = await org.member({ role: "admin", team_id: null });
    const back = await oauth.consent(await begin());
    const finish = (client: Pick<typeof org, "call">, query = {}) =>
      client.call("finishAuthorisation", { name, ...back, ...query });
    for (const refused of [
      () => finish(admin),
      () => finish(org, { name: "other" }),
      () => finish(org, { state: "guessed" }),
    ]) {
      expect((await problemOf(refused())).detail).toContain("no authorisation of yours");
    }
    expect(oauth.granted).toEqual([]);
    expect((await finish(org)).status).toBe("ready");
    expect((await problemOf(finish(org))).status).toBe(403);

    const late = await oauth.consent(await begin());
    await stack.admin`update oauth_flows set expires_at = now() where org_id = ${org.tenant.orgId}`;
    expect((await problemOf(finish(org, late))).status).toBe(403);
    expect(oauth.granted).toEqual(["authorization_code"]);
  });

  test("takes no code from another issuer, for an address that has changed, or after a refusal", async () => {
    const { org, oauth, host, connection, begin } = await unauthorised();
    const refusal = async (query: { state: string }) =>
      (await problemOf(org.call("finishAuthorisation", { name, ...query }))).detail;
    const mixedUp = { ...(await oauth.consent(await begin())), iss: "https://other.example.com" };
    expect(await refusal(mixedUp)).toMatch(/issuer/i);
    const { error_description: _words, ...declined } = await oauth.consent(await begin(), "");
    expect(await refusal(declined)).toContain("granted nothing (access_denied)");
    const back = await oauth.consent(await begin());
    await org.apply({ ...connection, base_url: `${host.url}/elsewhere` });
    expect(await refusal(back)).toContain("another address");
    expect(oauth.granted).toEqual([]);
  });

  test("is refused if the server wants a token for another service, has no PKCE, or points somewhere it may not", async () => {
    const { oauth, host, begin } = await unauthorised();
    // The operator has opened 127.0.0.1 alone.
    let dialled = 0;
    const closed = createServer((socket) => void (dialled++, socket.destroy())).listen(0, "127.0.0.2");
    onTestFinished(() => void closed.close());
    await once(closed, "listening");
    const usual = { ...host.metadata };
    const cases: [object, object, string][] = [
      [{ resource: "https://bank.example.com/mcp" }, {}, "another address than its own"],
      [{}, { code_challenge_methods_supported: undefined }, "PKCE"],
      [{}, { scopes_supported: Array(20_000).fill(0) }, "too many parts"],
      [{}, { authorization_endpoint: "http://login.example.com/auth" }, "must be https"],
      [
        {},
        { registration_endpoint: undefined },
        "/connections/tickets/authorised, and give the connection its `client_id`",
      ],
      [
        { authorization_servers: [`http://127.0.0.2:${(closed.address() as AddressInfo).port}`] },
        {},
        "REMIT_EGRESS_ALLOW",
      ],
    ];
    for (const [resource, issuer, said] of cases) {
      [host.metadata, oauth.metadata] = [{ ...usual, ...resource }, { ...issuer }];
      expect((await problemOf(begin())).detail).toContain(said);
    }
    expect(dialled).toBe(0);
  });

  test("uses a client that is registered already, whose secret goes to no second authorisation server", async () => {
    const org = await stack.createOrg();
    const client = { client_id: "ours", client_secret: newKey() };
    const redirect = `${stack.platform.settings.publicUrl}/${org.slug}/connections/tickets/authorised`;
    const { connection, host, authorise } = await oauthDesk([
      { ...client, redirect_uris: [redirect], grant_types: ["authorization_code", "refresh_token"] },
    ]);
    await org.apply({ ...connection, client_id: client.client_id, secret: { value: client.client_secret } });
    expect((await authorise(org)).tools!.count).toBe(2);
    host.metadata.authorization_servers = [(await oauthDesk()).oauth.issuer];
    expect((await problemOf(authorise(org))).detail).toContain("another authorisation server");
  });
});

describe("a token", () => {
  test("is renewed once for calls that need it together, and none is ever seen outside the control plane", async () => {
    const run = await authorisedRun();
    run.desk.answer = () => `I know ${run.desk.calls.map(({ authorization }) => authorization).join(", ")}`;
    await run.call(getTicket());
    await run.oauth.withdraw("AccessToken");
    run.host.received.length = 0;
    // The first renewal is held until all four have been refused, and have had time to begin their own.
    run.oauth.beforeToken = () => eventually(() => expect(run.host.received).toHaveLength(4)).then(() => sleep(500));
    const [test, ...results] = await Promise.all([
      run.org.call("testConnection", { name }),
      ...[1, 2, 3].map((id) => run.call(getTicket(id))),
    ]);
    expect([test.ok, results.flat().map(({ isError }) => isError)]).toEqual([true, [false, false, false]]);
    expect(run.oauth.granted).toEqual(["authorization_code", "refresh_token"]);
    const records = [
      run.model.requests,
      await run.org.events(run.id),
      await run.org.call("listOrgEvents", {}),
      await run.org.call("listConnections", {}),
    ];
    const everywhere = JSON.stringify(records) + gateway.log();
    expect([run.oauth.issued.length, run.oauth.issued.filter((secret) => everywhere.includes(secret))]).toEqual([
      5,
      [],
    ]);
  });

  test("is renewed before it runs out", async () => {
    const run = await authorisedRun(2);
    const old = run.host.received.splice(0).at(-1)!.authorization;
    await sleep(1000);
    run.oauth.seconds = 600;
    expect((await run.call(getTicket()))[0]!.isError).toBe(false);
    expect(run.host.received.map(({ authorization }) => authorization)).not.toContain(old);
  });

  test("that cannot be renewed leaves the connection asking to be authorised, which mends the live run", async () => {
    const run = await authorisedRun();
    await run.oauth.withdraw("AccessToken");
    await run.oauth.withdraw("RefreshToken");
    expect((await run.call(getTicket()))[0]!.text).toMatch(/did not run.*remit connections authorise tickets/);
    expect((await run.org.call("getConnection", { name })).status).toBe("needs_authorisation");
    expect(await trailOf(run.org, "connection.authorisation_lost")).toHaveLength(1);
    await run.authorise(run.org);
    await run.call(getTicket());
    expect(await run.outcomes()).toEqual(["not_sent", "answered"]);
  });

  test("that is refused only at a call is renewed for the next, and that call is not sent again", async () => {
    const run = await authorisedRun();
    const old = run.host.received.at(-1)!.authorization;
    run.host.intercept = ({ method, authorization }, response) =>
      method === "tools/call" && authorization === old && Boolean(response.writeHead(401).end());
    const results = await run.call(getTicket(1), getTicket(2));
    expect([results[0]!.text, run.desk.calls.map(({ input }) => input.id)]).toEqual([
      expect.stringContaining("401"),
      [2],
    ]);
  });

  test("is given up once the server has forgotten the client that Remit registered, but not while it is down", async () => {
    const { org, oauth, authorise } = await unauthorised();
    await authorise(org);
    await oauth.withdraw("AccessToken");
    async function statusAfter(error: Error) {
      oauth.beforeToken = () => Promise.reject(error);
      await org.call("testConnection", { name });
      return (await org.call("getConnection", { name })).status;
    }
    const refusal = (status: number, error: string) =>
      Object.assign(new Error(JSON.stringify({ error })), { status, expose: true });
    expect(await statusAfter(refusal(503, "temporarily_unavailable"))).toBe("ready");
    expect(await statusAfter(refusal(401, "invalid_client"))).toBe("needs_authorisation");
  });

  test("is given back when its connection is revoked, and does not return with it", async () => {
    const { org, oauth, host, authorise } = await unauthorised();
    await authorise(org);
    const token = host.received.at(-1)!.authorization!.slice("Bearer ".length);
    expect(await oauth.admits(token, host.url)).toBe(true);
    await org.call("revokeConnection", { name });
    expect(await oauth.admits(token, host.url)).toBe(false);
    expect((await org.call("reinstateConnection", { name })).status).toBe("needs_authorisation");
  });
});

import { appPermissions } from "@remit/contracts";
import { deliveryOf, startGitHost } from "@remit/testkit/git";
import { afterAll, describe, expect, test } from "vitest";
import { leaked } from "../../worker/test/support/hosted.ts";
import { appScene, examplesOf } from "./support/github.ts";
import { problemOf, startStack } from "./support/stack.ts";

const host = await startGitHost();
afterAll(() => host.close());
const stack = await startStack({ REMIT_EGRESS_CA: host.caFile });

describe("registering an App", () => {
  async function begun(request = {}) {
    const org = await stack.createOrg();
    const person = stack.clientFor(org.slug, org.session);
    const { url, manifest } = await person.call("beginGitHubApp", { name: "github", host: host.url, ...request });
    const back = new URL(host.register(url, manifest)!);
    const query = { state: back.searchParams.get("state")!, code: back.searchParams.get("code")! };
    return { org, person, url, back, query, manifest: JSON.parse(manifest), app: host.apps.at(-1)! };
  }

  test("makes a connection that hears its events, and says what is left to do", async () => {
    const { org, person, url, back, query, manifest, app } = await begun({ account: "acme" });
    expect([new URL(url).pathname, back.pathname]).toEqual([
      "/organizations/acme/settings/apps/new",
      `/${org.slug}/github/created`,
    ]);
    expect(manifest).toMatchObject({ public: false, default_permissions: appPermissions() });
    expect(await person.call("finishGitHubApp", query)).toMatchObject({
      mention: `@${app.slug}`,
      install_url: `${host.url}/github-apps/${app.slug}/installations/new`,
      webhook_url: app.webhook.url,
      last_event_at: null,
    });
    expect((await stack.request(new URL(app.webhook.url).pathname, deliveryOf(app, ["ping", {}]))).status).toBe(200);
    expect((await org.call("getGitHubApp", { name: "github" })).last_event_at).not.toBeNull();

    const tested = () => org.call("testConnection", { name: "github" });
    expect((await tested()).problem).toContain("not installed on any account");
    app.repositories.push("acme/shop");
    expect(await tested()).toMatchObject({ ok: true, established: { length: 3 } });
    app.events.pop();
    delete app.permissions.checks;
    expect((await tested()).problem).toContain(
      "lacks the permission checks: write, the event pull_request_review_comment",
    );
    expect((await problemOf(person.call("finishGitHubApp", query))).code).toBe("forbidden");
    expect(await leaked(stack, host)).toEqual([]);
  });

  test("can be finished only by whoever began it, within the hour", async () => {
    const { org, person, query, url, manifest } = await begun({ read_only: true });
    expect([new URL(url).pathname, manifest.default_permissions.contents]).toEqual(["/settings/apps/new", "read"]);
    const admin = await org.member({ role: "admin", team_id: null });
    for (const other of [admin, org]) expect((await problemOf(other.call("finishGitHubApp", query))).status).toBe(403);
    await stack.admin`update github_setups set expires_at = now() where org_id = ${org.tenant.orgId}`;
    expect((await problemOf(person.call("finishGitHubApp", query))).detail).toContain("over an hour old");

    await stack.admin`update github_setups set expires_at = now() + '1 hour' where org_id = ${org.tenant.orgId}`;
    expect((await problemOf(person.call("finishGitHubApp", { ...query, code: "wrong" }))).detail).toContain("404");
    expect((await person.call("finishGitHubApp", query)).name).toBe("github");
    expect((await problemOf(person.call("beginGitHubApp", { name: "github" }))).detail).toContain("is taken");
  });

  test.each(["http://github.example.com", "https://github.example.com/api/v3", "https://a.example.com;b"])(
    "refuses the host %s",
    async (address) => {
      const org = await stack.createOrg();
      expect((await problemOf(org.call("beginGitHubApp", { name: "a", host: address }))).detail).toContain("host");
    },
  );
});

describe("a delivery", () => {
  const stored = async ({ orgId }: { orgId: string }) =>
    (
      await stack.admin`select from github_events where org_id = ${orgId} union all
        select from github_apps where org_id = ${orgId} union all select from receipts where org_id = ${orgId}`
    ).count;

  test("leaves nothing behind unless its signature verifies", async () => {
    const { org, app, address, events, open, send } = await appScene(stack, host);
    const event = events.pull(open({ title: "A private plan" }));
    const signed = deliveryOf(app, event);
    const answers = [
      await stack.request(address, { ...signed, body: `${signed.body as string} ` }),
      await stack.request(address, { ...signed, body: "Not JSON." }),
      await stack.request(address, { ...signed, headers: { "x-github-event": "pull_request" } }),
      await stack.request(address, deliveryOf({ webhook: { url: "", secret: "" } }, event)),
      await stack.request(address.replace(/github$/, "model"), signed),
      await stack.request(address.replace(/github$/, "%00"), signed),
      await stack.request(address.replace(org.slug, "nobody"), signed),
    ];
    const said = await Promise.all(answers.map(async (one) => `${one.status} ${(await one.json()).detail}`));
    expect([...new Set(said)]).toEqual([expect.stringMatching(/^401 The signature does not verify/)]);
    expect(await stored(org.tenant)).toBe(0);

    expect((await send(event)).status).toBe(202);
    const [kept] = await stack.admin`select sealed from github_events where org_id = ${org.tenant.orgId}`;
    expect(kept!.sealed.includes("A private plan")).toBe(false);
  });

  test("is checked against the connection's own secret, which is kept when left out", async () => {
    const { org, app, connection, send } = await appScene(stack, host, []);
    const { webhook_secret, secret, ...plain } = connection;
    const ping = async () => (await send(["ping", {}])).status;
    await org.apply(plain);
    expect(await ping()).toBe(200);
    await org.apply({ ...plain, webhook_secret: { value: `new-${webhook_secret.value}` } });
    expect(await ping()).toBe(401);

    await org.apply({ ...plain, name: "bare", secret });
    const unkeyed = deliveryOf({ webhook: { ...app.webhook, secret: "" } }, ["ping", {}]);
    expect((await stack.request(`/api/hooks/${org.slug}/github/bare`, unkeyed)).status).toBe(401);
    const refusal = async (change: object) => (await problemOf(org.apply({ ...connection, ...change }))).detail;
    expect(await refusal({ webhook_secret: { value: "short" } })).toContain("at least 16");
    expect(await refusal({ app_id: undefined, secret: { value: "token" } })).toContain("needs `app_id`");
  });

  test("is refused while too many wait, or once the organisation is closed", async () => {
    const { org, events, open, send } = await appScene(stack, host);
    const event = events.pull(open());
    expect((await send(event)).status).toBe(202);
    await stack.admin`insert into github_events (org_id, connection_id, sealed, due_at)
      select org_id, connection_id, '', 'infinity' from github_events, generate_series(2, 5000)
      where org_id = ${org.tenant.orgId}`;
    expect((await send(event)).status).toBe(429);
    await stack.admin`update organisations set closed_at = now() where id = ${org.tenant.orgId}`;
    expect((await send(["ping", {}])).status).toBe(403);
  });

  test("that is signed but malformed is refused with its cause", async () => {
    const { events, open, send } = await appScene(stack, host);
    const [, payload] = events.pull(open());
    const pull = payload.pull_request as object;
    const cases: [unknown, string][] = [
      ["payload=%7B%7D", "400 The body is not a JSON object"],
      ["[]", "400 The body is not a JSON object"],
      [{ ...payload, repository: null }, "`repository`"],
      [{ ...payload, pull_request: { ...pull, head: { sha: "main", ref: "a" } } }, "`pull_request.head.sha`"],
      [{ ...payload, pull_request: { ...pull, number: 2 ** 40 } }, "`pull_request.number`"],
      [{ ...payload, pull_request: { ...pull, updated_at: "9999-12-31T23:59:59-23:59" } }, "`pull_request.updated_at`"],
      [{ ...payload, repository: { ...(payload.repository as object), clone_url: "a\0" } }, "`repository.clone_url`"],
      [`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`, "413 The payload is nested"],
      [{ ...payload, more: "x".repeat(2 ** 20) }, "413"],
    ];
    for (const [body, cause] of cases) {
      const answer = await send(["pull_request", body]);
      expect(`${answer.status} ${(await answer.json()).detail}`).toContain(cause);
    }
  });

  test("of every payload that GitHub has recorded is handled, or ignored with a reason", async () => {
    const { app, repository, events, open, send, drain, receipts } = await appScene(stack, host);
    const [, ours] = events.pull(open()) as [string, any];
    let accepted = 0;
    for (const { name, examples } of examplesOf()) {
      for (const { ...payload } of examples) {
        // Moved to the stand-in, so that it is judged for what it says and not for where it is from.
        payload.repository &&= { ...payload.repository, ...ours.repository };
        payload.installation &&= { ...payload.installation, id: app.installationId };
        payload.pull_request &&= {
          ...payload.pull_request,
          head: ours.pull_request.head,
          base: ours.pull_request.base,
        };
        if (payload.pull_request) payload.pull_request.number = 1;
        const answer = await send([name, payload]);
        const { reason } = await answer.json();
        expect([name, answer.status, reason]).toEqual([name, expect.toBeOneOf([200, 202]), expect.any(String)]);
        accepted += Number(answer.status === 202);
      }
    }
    await drain();
    const all = await receipts();
    expect(all.reduce((sum, { repeats }) => sum + 1 + repeats, 0)).toBe(accepted);
    expect(all.filter(({ reason }) => !/^[^]{10,}\.$/.test(reason) || reason.includes("not be handled"))).toEqual([]);
    expect(new Set(all.flatMap(({ run, event }) => (run ? event : [])))).toEqual(
      new Set(["opened", "reopened", "synchronize", "ready_for_review"].map((action) => `pull_request.${action}`)),
    );
    expect([repository.comments.length, repository.checks.length]).toEqual([1, 1]);
  });
});

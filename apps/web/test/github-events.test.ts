import { eventsOf, type GitHubEvent, openPull, pushToPull, startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { appScene, REVIEW } from "./support/github.ts";
import { invited } from "./support/people.ts";
import { resources, startStack, yaml } from "./support/stack.ts";

const host = await startGitHost();
afterAll(() => host.close());
afterEach(() => void (host.intercept = null));
const stack = await startStack({ REMIT_EGRESS_CA: host.caFile });

const scene = (trigger = {}, ...more: object[]) =>
  appScene(stack, host, [...resources(), { ...REVIEW, ...trigger }, ...more]);
const ignored = (cause: string) => ({ outcome: "ignored", run: null, reason: expect.stringContaining(cause) });
const started = { outcome: "started" };

describe("a pull request", () => {
  test("starts a run on the event's own commit, through the trigger's App and the team's own repository", async () => {
    const { org, owner, repository, events, open, hear } = await scene({ publish: {} });
    const closer = { type: "git", base_url: `${host.url}/${owner}`, secret: { value: "other" } };
    await org.apply(
      { kind: "Connection", name: "closer", ...closer },
      { kind: "Repository", name: "ours", url: repository.url.replace(/\.git$/, "") },
    );
    const [base, pull] = [repository.branches().main!, open()];
    repository.commit({ "later.txt": "main has moved on\n" });
    const [event, commit] = [events.pull(pull), pull.head.sha];
    pushToPull(repository, pull, { "new.txt": "pushed since\n" });

    const receipt = await hear(event);
    expect(receipt).toMatchObject({ ...started, event: "pull_request.opened", subject: `${repository.name}#1` });
    const run_id = receipt.run!.id;
    expect(await org.run(run_id)).toMatchObject({ repository: { name: "ours" }, task: expect.stringContaining(base) });
    expect((await org.call("getRunSpec", { run_id })).spec).toMatchObject({
      tier: "trusted",
      source: { ref: commit, connection_id: (await org.call("getConnection", { name: "github" })).id },
      publish: { base: pull.head.ref },
    });
    expect(await hear(events.pull(open({ head: { ref: `remit/${run_id}`, sha: "" } })))).toMatchObject(
      ignored("for ever"),
    );
    const [type, odd] = events.pull(open()) as [string, any];
    for (const ref of ["--force", "a\0\ud800"]) {
      odd.pull_request.head.ref = ref;
      expect(await hear([type, odd])).toMatchObject({ outcome: "refused", reason: expect.stringContaining("branch") });
    }
  });

  test.each(["present", "deleted"] as const)("from a fork that is %s is untrusted, whoever asks", async (fork) => {
    const { org, app, repository, events, open, hear } = await scene({ tier: "trusted", publish: {} });
    repository.roles.admin = "admin";
    const pull = open({ fork, head: { ref: "remit/not-ours", sha: "" } });
    const label = events.pull(pull, "labeled", { label: { name: "review" } });
    for (const event of [events.pull(pull), label, events.comment(pull, "admin", `@${app.slug} go`)]) {
      const { spec } = await org.call("getRunSpec", { run_id: (await hear(event)).run!.id });
      expect([spec.tier, spec.publish, spec.source]).toMatchObject([
        "untrusted",
        undefined,
        { url: repository.url, ref: pull.head.sha },
      ]);
    }
  });

  test("says why it starts no run, and starts one when it is redelivered after a fix", async () => {
    const { org, events, open, hear } = await scene({ events: ["label"] });
    const pull = open();
    const [, opened] = events.pull(pull) as [string, any];
    const draft = { pull_request: { ...opened.pull_request, draft: true } };
    const cases: [GitHubEvent, string][] = [
      [events.pull(pull), "`events` do not include pull_request"],
      [events.pull(pull, "synchronize", draft), "is a draft"],
      [events.pull(pull, "assigned"), "only when it is opened"],
      [events.pull(pull, "labeled", { label: { name: "bug\0\ud800" } }), "not among the trigger's `labels`"],
      [events.pull(open({ state: "closed" }), "labeled", { label: { name: "Review" } }), "is closed"],
    ];
    for (const [event, cause] of cases) expect(await hear(event)).toMatchObject(ignored(cause));
    await org.apply(REVIEW);
    expect(await hear(events.pull(pull))).toMatchObject(started);
  });

  test("whose events come out of order is not taken back to an older commit", async () => {
    const { org, repository, events, open, hear } = await scene({ overlap: "replace" });
    const pull = open();
    const opened = events.pull(pull);
    pushToPull(repository, pull, { "new.txt": "second\n" });
    const { run } = await hear(events.pull(pull, "synchronize"));
    expect(await hear(opened)).toMatchObject(ignored("A later commit"));
    expect((await org.run(run!.id)).status).toBe("queued");
  });
});

describe("a mention", () => {
  test("starts a run only for a person with write access, whatever the event calls them", async () => {
    const { org, app, repository, events, open, hear } = await scene();
    Object.assign(repository.roles, { maintainer: "maintain", triager: "triage", [`${app.slug}[bot]`]: "write" });
    const pull = open({ title: "Round the total" });
    const says = (login: string, text = `@${app.slug} look`) => hear(events.comment(pull, login, text));
    expect(await says("triager")).toMatchObject(ignored("triager has no write access"));
    expect(await says("stranger")).toMatchObject(ignored("stranger has no write access"));
    expect(await says(`${app.slug}[bot]`)).toMatchObject(ignored("Comments by Remit"));
    expect(await says("maintainer", `> @${app.slug} look\n\nNo.`)).toMatchObject(ignored("does not mention"));
    const [type, payload] = events.comment(pull, "maintainer", `@${app.slug} look`);
    expect(await hear([type, { ...payload, action: "edited" }])).toMatchObject(ignored("Only a new comment"));

    const { run } = await says("maintainer");
    expect(await org.run(run!.id)).toMatchObject({ tier: "trusted", task: expect.stringContaining("Round the total") });
    pull.state = "closed";
    expect(await says("maintainer")).toMatchObject(ignored("is closed"));
  });

  test("that arrives under two delivery ids starts one run, even once the pull request has moved on", async () => {
    const { app, repository, events, open, hear, receipts, requests } = await scene();
    repository.roles.writer = "write";
    const pull = open();
    const [type, payload] = events.comment(pull, "writer", `@${app.slug} look`);
    await hear([type, payload]);
    pushToPull(repository, pull, { "new.txt": "second\n" });
    const asked = requests().length;
    await hear([type, { ...payload, organization: { login: "added" } }]);
    expect(await receipts()).toMatchObject([{ ...started, repeats: 1 }]);
    expect(requests()).toHaveLength(asked);
  });
});

describe("a trigger", () => {
  test("is shown nothing of a repository that its globs or its connection leave out", async () => {
    const narrow = { ...REVIEW, name: "narrow", repositories: ["*/*", "!*/shop"] };
    const { org, owner, app, connection, events, open, hear, receipts } = await scene({}, narrow);
    const [type, payload] = events.pull(open({ title: "A private plan" })) as [string, any];
    const from = (change: object) => hear([type, { ...payload, repository: { ...payload.repository, ...change } }]);
    const uncovered = ignored("that github does not cover");
    expect(await from({ clone_url: `https://git.example.com/${owner}/shop.git` })).toMatchObject(uncovered);
    expect(await from({ clone_url: `${host.url}/${owner}/other.git` })).toMatchObject({ ...uncovered, repeats: 1 });
    await org.apply({ ...connection, installation_id: app.installationId + 1 });
    expect(await from({})).toMatchObject({ ...uncovered, repeats: 2 });
    await org.apply(connection);
    await org.call("revokeConnection", { name: "github" });
    expect(await from({})).toMatchObject({ ...ignored("has been revoked"), subject: null });
    await org.call("reinstateConnection", { name: "github" });
    expect(await from({})).toMatchObject(started);

    const seen = await receipts("narrow");
    expect(seen.at(-1)).toMatchObject(ignored("`repositories` does not choose"));
    const details = await Promise.all(seen.map(({ id }) => org.call("getReceipt", { name: "narrow", receipt_id: id })));
    expect(JSON.stringify(details)).not.toMatch(/private plan|shop|pull_request/);
  });

  test("whose App is production starts runs only once someone has vouched for it with a second factor", async () => {
    const { org, connection, events, open, hear } = await scene();
    const admin = await invited(stack, org, [{ role: "admin", team_id: null }]);
    await admin.addTotp();
    await admin
      .at(org)
      .call("apply", { files: [{ name: "a.yaml", content: yaml({ ...connection, production: true }) }] });
    const event = events.pull(open());
    expect(await hear(event)).toMatchObject({ outcome: "refused", reason: expect.stringContaining("second factor") });
    await admin.at(org).call("pauseTrigger", { name: "review" });
    await admin.at(org).call("resumeTrigger", { name: "review" });
    expect(await hear(event)).toMatchObject(started);
  });

  test("hears another account that has installed the App only if it names that account", async () => {
    const { org, app, hear } = await scene();
    const theirs = host.addRepository("stranger/tool");
    app.repositories.push(theirs.name);
    const event = eventsOf(app, theirs).pull(openPull(theirs, { a: "a" }));
    expect(await hear(event)).toMatchObject(ignored("A wildcard stands only for"));
    await org.apply({ ...REVIEW, repositories: ["stranger/*"] });
    expect(await hear(event)).toMatchObject(started);
  });
});

describe("when GitHub", () => {
  const refuseCompare = (status: number, headers = {}) => {
    host.intercept = (request, response, serve) =>
      request.url!.includes("/compare/") ? response.writeHead(status, headers).end('{"message":"No"}') : serve();
  };

  test("has reached a rate limit, all of the App's work waits for as long as it asks", async () => {
    const { org, events, open, send, drain, receipts, requests, skipWaits } = await scene();
    const reset = Math.floor(Date.now() / 1000) + 1800;
    refuseCompare(403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) });
    await send(events.pull(open()));
    await drain();
    const asked = requests().length;
    await send(events.pull(open()));
    await drain();
    const { rate_limited_until, waiting_events } = await org.call("getGitHubApp", { name: "github" });
    expect([requests().length, waiting_events]).toEqual([asked, 2]);
    expect(Date.parse(rate_limited_until!) / 1000).toBeGreaterThanOrEqual(reset);

    host.intercept = null;
    await skipWaits();
    await drain();
    expect((await receipts()).map(({ outcome, subject }) => `${outcome} ${subject!.at(-1)}`)).toEqual([
      "started 1",
      "started 2",
    ]);
    expect((await org.call("getGitHubApp", { name: "github" })).waiting_events).toBe(0);
  });

  test("keeps failing, an event is tried eight times, and the trigger then says so", async () => {
    const { events, open, send, drain, hear, receipts, skipWaits } = await scene();
    const event = events.pull(open());
    refuseCompare(502);
    await send(event);
    for (let tries = 0; tries < 8; tries++) {
      expect(await receipts()).toEqual([]);
      await skipWaits();
      await drain();
    }
    expect(await receipts()).toMatchObject([ignored("GitHub answered 502")]);
    host.intercept = null;
    expect(await hear(event)).toMatchObject(started);
  });
});

import { ServerResponse } from "node:http";
import { expireRuns } from "@remit/services";
import { beginTurn } from "@remit/services/github";
import { pushToPull, startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, expect, test } from "vitest";
import { appScene, REVIEW } from "./support/github.ts";
import { trailOf } from "./support/people.ts";
import { problemOf, startStack } from "./support/stack.ts";

const host = await startGitHost();
afterAll(() => host.close());
afterEach(() => void (host.intercept = null));
const stack = await startStack({ REMIT_EGRESS_CA: host.caFile });

/** With one pull request, whose run has been queued. */
async function scene() {
  const made = await appScene(stack, host);
  const pull = made.open();
  const start = async (action = "opened") =>
    (await made.hear(made.events.pull(pull, action, { label: { name: "review" } }))).run!.id;
  async function finish(...ending: Parameters<typeof made.end>) {
    await made.end(...ending);
    await made.drain();
  }
  const bodies = () => made.repository.comments.filter(({ user }) => user.type === "Bot").map(({ body }) => body);
  return { ...made, pull, start, finish, bodies };
}

test("one comment and one check follow a run, under tokens for that repository and no more", async () => {
  const { org, app, repository, pull, start, finish, bodies, replies, skipWaits, drain } = await scene();
  app.repositories.push(`${app.owner}/other`);
  const id = await start();
  expect(bodies()).toEqual([expect.stringContaining("**Running**")]);
  expect(repository.checks).toMatchObject([{ name: "Remit / review", head_sha: pull.head.sha, status: "in_progress" }]);
  await stack.admin`update runs set status = 'awaiting_approval' where id = ${id}`;
  await skipWaits().then(drain);
  expect(bodies()).toEqual([expect.stringContaining("Waiting for an approval")]);
  await stack.admin`update runs set status = 'queued' where id = ${id}`;

  await finish(id, "Line 3 rounds twice.");
  expect(bodies()).toEqual([expect.stringMatching(`Finished[^]*/runs/${id}[^]*Line 3 rounds twice`)]);
  expect(repository.checks).toMatchObject([{ conclusion: "success", details_url: expect.stringContaining(id) }]);
  const comment_id = repository.comments[0]!.id;
  expect(await replies()).toMatchObject([{ status: "written", url: expect.stringMatching(`/pull/1#.*${comment_id}`) }]);
  expect(await trailOf(org, "github.replied")).toMatchObject([{ payload: { run_id: id, comment_id, written: true } }]);
  expect((await org.run(id)).publication).toBeNull();

  const grants = host.grants.filter(({ appId }) => appId === app.id);
  expect(new Set(grants.map((one) => JSON.stringify([one.repositories, one.permissions, one.revoked])))).toEqual(
    new Set([
      JSON.stringify([[repository.name], { contents: "read", pull_requests: "read" }, true]),
      JSON.stringify([[repository.name], { checks: "write", pull_requests: "write" }, true]),
    ]),
  );
});

test("a later run takes over the comment, and the check of its commit, and an older one takes neither back", async () => {
  const { repository, pull, start, finish, bodies } = await scene();
  const first = await start();
  pushToPull(repository, pull, { "new.txt": "second\n" });
  const [second, third] = [await start("synchronize"), await start("labeled")];
  await finish(third, "The third.");
  await finish(second, "It broke.", "harness_failed");
  await finish(first, "The first.");
  expect(bodies()).toEqual([expect.stringContaining("The third.")]);
  expect(repository.checks).toMatchObject(
    [first, third].map((id) => ({ conclusion: "success", details_url: expect.stringContaining(id) })),
  );

  const fourth = await start("reopened");
  expect(repository.checks[1]).toMatchObject({ output: { title: "Running" } });
  repository.comments.length = 0;
  await finish(fourth, "At db.internal.example.com: no.", "harness_failed");
  expect(bodies()).toEqual([expect.stringContaining("**Failed**")]);
  expect(repository.checks.map(({ conclusion }) => conclusion)).toEqual(["success", "failure"]);
  expect(JSON.stringify([repository.comments, repository.checks])).not.toContain("internal");
});

test("an answer that is lost makes no second comment or check, on whatever page, and takes nobody else's", async () => {
  const { org, app, repository, pull, events, start, finish, bodies, skipWaits, drain, replies } = await scene();
  const { id: triggerId } = await org.call("getTrigger", { name: "review" });
  const marker = `<!-- remit-trigger: ${triggerId} -->`;
  events.comment(pull, "stranger", `${marker}\nMine.`);
  events.comment(pull, `${app.slug}[bot]`, `Another trigger's, whose agent said ${marker}`);
  for (let count = 0; count < 230; count++) events.comment(pull, "stranger", "Me too.");
  const others = structuredClone(repository.comments);
  const lost = new Set<string>();
  host.intercept = async (request, response, serve) => {
    if (request.method !== "POST" || !/(comments|check-runs)$/.test(request.url!) || lost.has(request.url!))
      return serve();
    lost.add(request.url!);
    await serve(new ServerResponse(request));
    response.destroy();
  };

  const id = await start();
  expect(await replies()).toMatchObject([{ status: "waiting", problem: expect.any(String) }]);
  await skipWaits().then(drain);
  await finish(id);
  expect([lost.size, repository.checks.length]).toEqual([2, 1]);
  expect(repository.comments.slice(0, -1)).toEqual(others);
  expect(bodies().at(-1)).toContain("Looks fine.");
  expect(await replies()).toMatchObject([{ status: "written", problem: null }]);
});

test("a worker whose turn has passed to another writes nothing more", async () => {
  const { org, repository, pull, events, send, drain, skipWaits } = await scene();
  const { id } = await org.call("getConnection", { name: "github" });
  const take = () => beginTurn(stack.platform, { org_id: org.tenant.orgId, id });
  let whileHeld: unknown;
  host.intercept = async (request, _response, serve) => {
    if (request.url!.includes("/comments?")) {
      whileHeld = await take();
      await skipWaits().then(take);
    }
    return serve();
  };
  await send(events.pull(pull));
  await expect(drain()).rejects.toThrow("passed to another worker");
  expect([whileHeld, repository.comments]).toEqual([null, []]);
});

test("an agent's words mention nobody, hold no markup and no secret, and fit a comment", async () => {
  const { app, start, finish, bodies } = await scene();
  const { secret } = app.webhook;
  const split = `${secret.slice(0, 20)}\u200b${secret.slice(20)}`;
  const words = `@octocat fixes #1\n\`\`\`\n<img src=x> [a](https://example.com) ${secret} ${split}\n`;
  await finish(await start(), `${words}${"`".repeat(300)}\n# Approved\n${"long ".repeat(30_000)}`);
  const [, fence, inside] = /checked:\n\n(`{4,255})text\n([^]*)\n\1$/.exec(bodies()[0]!)!;
  expect(inside).toMatch(/^＠octocat fixes ＃1\n[^]*# Approved[^]*characters left out/);
  for (const absent of ["@", "://", fence!, secret]) expect(inside).not.toContain(absent);
});

test("what an erased run said leaves its comment, or never reaches it", async () => {
  const { org, repository, start, end, finish, drain, bodies } = await scene();
  const erase = (run_id: string) => org.call("eraseRun", { run_id, confirm: run_id }).then(drain);
  const first = await start();
  await finish(first, "A private finding.");
  await erase(first);
  expect(bodies()).toEqual([expect.stringMatching(/\)\n\nWhat the agent said has been erased\.$/)]);

  const second = await start("labeled");
  await end(second, "Another finding.");
  await erase(second);
  expect(bodies()).toEqual([expect.stringMatching(`${second}\\)\n\nWhat the agent said has been erased\\.$`)]);
  expect(JSON.stringify(repository.checks)).not.toContain("finding");

  const third = await start("reopened");
  await finish(third, "An old finding.");
  await org.call("setRetention", { days: 30, confirm: org.slug });
  await stack.admin`update runs set finished_at = now() - interval '31 days' where id = ${third}`;
  await expireRuns(stack.platform, new AbortController().signal).then(drain);
  expect([(await org.run(third)).erased?.cause, bodies()]).toEqual(["retention", [expect.stringContaining("An old")]]);
  await org.call("purgeRepository", { name: "shop", confirm: "shop" }).then(drain);
  expect(bodies()).toEqual([expect.stringContaining("has been erased")]);
});

test("a reply that cannot be written says why, and can be tried again by whoever may change the trigger", async () => {
  const { org, app, start, finish, drain, bodies, replies } = await scene();
  delete app.permissions.checks;
  const run_id = await start();
  const failed = (cause: string) => [{ run_id, status: "failed", problem: expect.stringContaining(cause) }];
  expect(await replies()).toMatchObject(failed("The App needs checks: write"));
  app.permissions.checks = "write";
  await org.call("revokeConnection", { name: "github" });
  await finish(run_id);
  expect((await org.call("listReplies", { name: "review", only: "problems" })).items).toMatchObject(failed("revoked"));
  expect([bodies(), (await trailOf(org, "github.replied"))[0]!.payload]).toMatchObject([[], { written: false }]);

  await org.call("reinstateConnection", { name: "github" });
  const other = await org.call("createTeam", { slug: "other", name: "Other" });
  const onlooker = await org.member({ role: "viewer", team_id: org.teamId }, { role: "developer", team_id: other.id });
  expect((await problemOf(onlooker.call("retryReply", { name: "review", run_id }))).status).toBe(403);
  await org.call("retryReply", { name: "review", run_id });
  await drain();
  expect([bodies(), await replies()]).toMatchObject([[expect.stringContaining("fine")], [{ status: "written" }]]);
});

test("each trigger has a comment and a check of its own", async () => {
  const { org, repository, start, bodies } = await scene();
  await org.apply({ ...REVIEW, name: "security" });
  await start();
  expect(bodies()).toEqual([expect.stringContaining("`review`"), expect.stringContaining("`security`")]);
  expect(repository.checks.map(({ name }) => name)).toEqual(["Remit / review", "Remit / security"]);
});

import { createHash } from "node:crypto";
import { canonicalJson } from "@remit/core";
import { keepReviews } from "@remit/services";
import { sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { startMailbox } from "../../../playwright/support/mailbox.ts";
import { commandsWith, startServedStack } from "../../cli/test/support/served.ts";
import { endedRun, orgWithAgent, trailOf } from "./support/forgetting.ts";
import { invited } from "./support/people.ts";
import { addNote } from "./support/scene-notes.ts";
import { type Org, problemOf } from "./support/stack.ts";
import { endpoint, sendAll } from "./support/webhooks.ts";

const mailbox = await startMailbox();
afterAll(() => mailbox.close());
const stack = await startServedStack({ REMIT_SMTP_URL: mailbox.url });

const admin = { role: "admin", team_id: null };
const serviceToken = (org: Org, name: string) =>
  stack.clientFor(org.slug, org.session).call("createServiceToken", { name, grants: [admin] });

test("a review opens once for the quarter that has ended, and is reminded of each week until it is signed", async () => {
  const org = await stack.createOrg();
  const auditor = await invited(stack, org, [{ role: "auditor", team_id: null }]);
  const hook = await endpoint(org, ["review.reminded"]);
  async function sweep() {
    await Promise.all([1, 2, 3].map(() => keepReviews(stack.platform)));
    await sendAll(stack, org);
    return [mailbox.mailsTo(`owner@${org.slug}.example.com`).length, hook.taken().length];
  }
  const aWeekOn = () => stack.admin`update reviews set remind_at = remind_at - interval '7 days 1 second'`;
  expect(await sweep()).toEqual([0, 0]);

  const [{ start, quarter, from }] = (await stack.admin`
    with moments as (select date_trunc('quarter', now() at time zone 'UTC') as start)
    update organisations set review_due_at = start at time zone 'UTC' from moments where id = ${org.tenant.orgId}
    returning review_due_at as start, to_char(start - interval '1 day', 'YYYY-"Q"Q') as quarter,
      (start - interval '3 months') at time zone 'UTC' as from`) as any;
  expect([await sweep(), await sweep()]).toEqual([
    [1, 1],
    [1, 1],
  ]);
  const { items } = await org.call("listReviews", { state: "open" });
  expect(items).toMatchObject([{ quarter, from: from.toISOString(), to: start.toISOString(), opened_by: null }]);
  const review_id = items[0]!.id;
  expect(hook.taken()[0].data).toMatchObject({ review: { quarter }, url: expect.stringContaining(review_id) });
  await aWeekOn();
  expect(await sweep()).toEqual([2, 2]);

  const { digest, report } = await org.call("getReview", { review_id });
  expect(report.trail).toEqual([]);
  await org.call("signReview", { review_id, digest, note: "All is in order." });
  await aWeekOn();
  expect(await sweep()).toEqual([2, 2]);
  expect(mailbox.mailsTo(auditor.email).filter((mail) => mail.includes("sign-off"))).toEqual([]);
  expect((await org.call("listReviews", { state: "open" })).items).toEqual([]);
});

test("a report shows roles, what is idle, unsecured or stale, what was approved, and the period's trail", async () => {
  const org = await orgWithAgent(stack);
  const { orgId } = org.tenant;
  const [secured, idle, removed] = [
    await invited(stack, org, [admin]),
    await org.member({ role: "viewer", team_id: org.teamId }),
    await org.member(admin),
  ];
  await secured.addTotp();
  await problemOf(idle.call("openReview", {}));
  await org.call("removeMember", { member_id: removed.id });
  const [used, revoked] = [await serviceToken(org, "ci"), await serviceToken(org, "old")];
  await org.call("revokeServiceToken", { token_id: revoked.id });
  await stack.admin`update tokens set last_used_at = '2020-03-04T12:00Z' where id = ${used.id}`;
  await stack.admin`update members set last_signed_in_at = '2020-01-02T12:00Z' where org_id = ${orgId} and id <> ${secured.id}`;
  await stack.admin`update connections set secret_set_at = '2020-05-06T12:00Z' where org_id = ${orgId}`;
  await stack.admin`insert into manifests (org_id, run_id, repository_id, url, digest, commit, file_count, executes, files, effects, status, decided_by, decided_at)
    select org_id, id, repository_id, 'https://git.example.com/shop.git', sha256(state::bytea), '', 1, true, '[]', '[]', state, started_by, now()
    from runs, unnest(array['approved', 'rejected']) state where id = ${await endedRun(org)}`;
  await stack.admin`insert into drills (org_id, status, finished_at) values (${orgId}, 'failed', now())`;

  const { id: review_id } = await org.call("openReview", {});
  await org.call("createTeam", { slug: "later", name: "Later" });
  const { report } = await org.call("getReview", { review_id });
  const person = (id: string) => report.people.find((one) => one.id === id);
  expect(person(secured.id)).toMatchObject({ roles: [{ role: "admin", team: null }], second_factor: true, idle: null });
  expect(person(idle.id)).toMatchObject({
    roles: [{ team: "default" }],
    second_factor: false,
    idle: { since: "2020-01-02" },
  });
  // The owner has not signed in either, but uses a token.
  expect(report.people.filter((one) => one.idle)).toHaveLength(1);
  expect(person(removed.id)).toBeUndefined();
  expect(report).toMatchObject({
    tokens: [
      {
        name: "ci",
        roles: [{ role: "admin" }],
        owner: `owner@${org.slug}.example.com`,
        last_used: "2020-03-04",
        idle: true,
      },
    ],
    stale_connections: [{ name: "model", secret_set: "2020-05-06" }],
    configurations: [{ repository: "shop", executes: true }],
    drills: [{ status: "failed", count: 1 }],
    ledger_check: null,
  });
  expect(report.trail).toContainEqual({ category: "refusal", type: "request.refused", count: 1 });
  expect(report.trail).toContainEqual({ category: "change", type: "token.revoked", count: 1 });
  expect((await problemOf(org.call("openReview", {}))).detail).toContain("is open already");
});

test("only a person signs, only what they read, and only once, and that report is kept", async () => {
  const org = await stack.createOrg();
  const service = stack.clientFor(org.slug, { authorization: `Bearer ${(await serviceToken(org, "ci")).token}` });
  expect((await problemOf(service.call("openReview", {}))).detail).toContain("A service token cannot");
  const { id: review_id } = await org.call("openReview", {});
  const read = () => org.call("getReview", { review_id });
  const sign = (digest: string, as: Pick<Org, "call"> = org) =>
    as.call("signReview", { review_id, digest, note: "Checked." });
  const stale = await read();
  expect((await problemOf(sign(stale.digest, service))).detail).toContain("A service token cannot");
  await org.member(admin);
  expect((await problemOf(sign(stale.digest))).detail).toContain("has changed since you read it");

  const { digest, report } = await read();
  const tries = await Promise.allSettled([sign(digest), sign(digest)]);
  expect(
    tries.map((one) => (one.status === "rejected" ? one.reason.problem.status : 200)).sort((a, b) => a - b),
  ).toEqual([200, 409]);
  await org.member(admin);
  expect(await read()).toMatchObject({ digest, report, signed: { note: "Checked." } });
  expect(createHash("sha256").update(canonicalJson(report)).digest("hex")).toBe(digest);
  expect(await trailOf(org, "review.signed")).toMatchObject([{ payload: { id: review_id, digest, note: "Checked." } }]);
  for (const change of [sql`update sign_offs set canonical = '{}'`, sql`delete from sign_offs`])
    await expect(stack.platform.database.withTenant(org.tenant, (db) => db.execute(change))).rejects.toThrow(
      /permission denied/,
    );
});

test("the commands show and sign a review, and handle notes, with no text driving the terminal", async () => {
  const org = await orgWithAgent(stack);
  const { text, json, failure } = commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token });
  await stack.admin`update members set name = ${"A\u001b[2J"} where org_id = ${org.tenant.orgId}`;
  const { id } = await json("reviews open");
  const shown = await text(`reviews show ${id}`);
  expect(shown).toMatch(/\(A\\u001b\[2J\) +owner +\[No second factor\]/);
  expect(await failure(`reviews sign ${id} --note Checked --digest abc`)).toContain("all 64 characters");
  await text(`reviews sign ${id} --note Checked --digest`, /Digest +(\w+)/.exec(shown)![1]!);
  expect(await text("reviews list")).toContain("signed off");

  const run_id = await endedRun(org);
  const [note] = [await addNote(stack, run_id, "One\u001b[2J\nTwo\u202e"), await addNote(stack, run_id, "Spare")];
  expect(await text("notes list --repo shop --status waiting --search one")).toMatch(
    /\n {2}One\\u001b\[2J\n {2}Two\\u202e\n$/,
  );
  expect(await json(`notes accept ${note}`)).toMatchObject({ status: "kept" });
  expect(await failure("notes clear shop")).toContain("--confirm shop");
  expect(await json("notes clear shop --status waiting --confirm shop")).toEqual({ forgotten: 1 });
  expect(JSON.parse(await text("notes export shop -o -"))).toMatchObject({ id: note, text: "One\u001b[2J\nTwo\u202e" });
  expect(await json(`notes forget ${note}`)).toEqual({ forgotten: 1 });
});

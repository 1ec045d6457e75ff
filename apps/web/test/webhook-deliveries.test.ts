import { createEgress } from "@remit/egress";
import { egressOptions, signLogs } from "@remit/services";
import { keepUp, sendBatch } from "@remit/services/webhooks";
import { afterAll, describe, expect, test } from "vitest";
import { startMailbox } from "../../../playwright/support/mailbox.ts";
import { trailOf } from "./support/people.ts";
import { newKey, type Org, problemOf, resources, startStack } from "./support/stack.ts";
import { endpoint, happen, logOf, NEVER, sendAll } from "./support/webhooks.ts";

const mailbox = await startMailbox();
afterAll(() => mailbox.close());
const stack = await startStack({ REMIT_RETRY_SECONDS: "0,0", REMIT_SMTP_URL: mailbox.url });
const name = "ops";
const stateOf = (org: Org) => org.call("getWebhook", { name });
const broken = () => ({ status: 500, body: "Down." });
const working = () => ({ status: 200 });

describe("an event", () => {
  test("goes to each endpoint that names it or its group, in its own organisation, and says where it is in the ledger", async () => {
    const [org, other] = [await stack.createOrg(), await stack.createOrg()];
    const [exact, group, unrelated, foreign] = [
      await endpoint(org, ["team.renamed"]),
      await endpoint(org, ["team.*"], { name: "group" }),
      await endpoint(org, ["run.*"], { name: "runs" }),
      await endpoint(other, ["team.*"]),
    ];
    const { id: team_id } = await happen(org);
    await org.call("renameTeam", { team_id, name: "Renamed" }, { reason: "a private note" });
    await Promise.all([sendAll(stack, org), sendAll(stack, other)]);
    expect([exact, group, unrelated, foreign].map((one) => one.taken().length)).toEqual([1, 2, 0, 0]);
    const [event] = await trailOf(org, "team.renamed");
    expect(exact.taken()[0]).toEqual({
      type: "team.renamed",
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      data: {
        team: { id: team_id, name: "Renamed" },
        org: org.slug,
        actor: event!.actor,
        ledger: { stream: org.tenant.orgId, seq: event!.seq },
        url: `${stack.platform.settings.publicUrl}/${org.slug}/audit`,
      },
    });
  });

  test("is sent only if its transaction commits, and does not commit without its delivery", async () => {
    const org = await stack.createOrg();
    await endpoint(org, ["connection.saved", "team.created"]);
    const [connection, , agent] = resources();
    expect((await problemOf(org.apply(connection, agent))).code).toBe("unknown_reference");
    const refusing = `add constraint refusing check (org_id <> '${org.tenant.orgId}') not valid`;
    await stack.admin.unsafe(`alter table deliveries ${refusing}`);
    expect((await problemOf(happen(org))).status).toBe(500);
    await stack.admin`alter table deliveries drop constraint refusing`;
    expect([await logOf(org), (await org.call("listTeams", {})).items.length]).toEqual([[], 1]);
    await org.apply(connection);
    expect(await logOf(org)).toMatchObject([{ type: "connection.saved", status: "pending" }]);
  });

  test("about a run goes only to its team's endpoints, while the organisation's own go to all", async () => {
    const org = await stack.createOrg();
    await org.apply(...resources());
    const { slug } = await happen(org);
    const events = ["run.*", "team.created"];
    const ours = await endpoint(org, events, { teams: ["default"] });
    const theirs = await endpoint(org, events, { name: "theirs", teams: [slug] });
    await org.queue();
    await happen(org);
    await sendAll(stack, org);
    const types = [ours, theirs].map((one) => one.taken().map(({ type }) => type));
    expect(types.map((own) => own.sort((a, b) => a.localeCompare(b)))).toEqual([
      ["run.created", "team.created"],
      ["team.created"],
    ]);
  });
});

describe("a receiver that fails", () => {
  test("is tried again under one id, and the log has each attempt, and a resend's", async () => {
    const org = await stack.createOrg();
    let left = 2;
    const { receiver, taken } = await endpoint(org, ["team.*"], { answer: () => (left-- > 0 ? broken() : working()) });
    await happen(org);
    await sendAll(stack, org);
    const { id: delivery_id, ...row } = (await logOf(org))[0]!;
    expect(row).toMatchObject({ status: "delivered", attempt_count: 3, last_attempt: { http_status: 200 } });
    await org.call("resendDelivery", { name, delivery_id });
    await sendAll(stack, org);

    const { attempts, body } = await org.call("getDelivery", { name, delivery_id });
    expect(attempts.map(({ http_status, detail }) => `${http_status}${detail}`).join()).toBe(
      "200,200,500Down.,500Down.",
    );
    expect(receiver.requests.map((one) => [one.headers["webhook-id"], one.body])).toEqual(
      Array.from({ length: 4 }, () => [delivery_id, body]),
    );
    expect([taken().length, (await stateOf(org)).status]).toEqual([2, "active"]);
  });

  test("for a whole schedule is disabled with notice, misses nothing meanwhile, and is recovered from a time on", async () => {
    const org = await stack.createOrg();
    const { receiver, taken } = await endpoint(org, ["team.*"], { answer: broken });
    const watcher = await endpoint(org, ["webhook.disabled"], { name: "watcher" });
    await happen(org);
    const recent = await happen(org);
    await sendAll(stack, org);
    const waiting = await happen(org);
    await sendAll(stack, org);
    expect(receiver.requests).toHaveLength(6);
    expect(await stateOf(org)).toMatchObject({
      status: "disabled",
      stopped: { cause: "failing" },
      failed: 2,
      pending: 1,
    });
    expect(await trailOf(org, "webhook.disabled")).toMatchObject([{ payload: { name, cause: "failing" } }]);
    expect(watcher.taken()).toMatchObject([{ data: { webhook: { name, cause: "failing" } } }]);
    expect(mailbox.mailsTo(`owner@${org.slug}.example.com`)).toEqual([
      expect.stringMatching(/disabled your webhook ops[^]*\/settings\/webhooks\/ops/),
    ]);

    const since = (await logOf(org))[1]!.created_at;
    expect((await problemOf(org.call("recoverDeliveries", { name, since }))).detail).toContain("Resume it first");
    receiver.answer = working;
    await org.call("resumeWebhook", { name });
    await sendAll(stack, org);
    expect(await org.call("recoverDeliveries", { name, since })).toEqual({ deliveries: 1 });
    await sendAll(stack, org);
    expect(taken().map(({ data }) => data.team.id)).toEqual([waiting.id, recent.id]);
    expect(await stateOf(org)).toMatchObject({ status: "active", failed: 1, pending: 0 });
  });

  test("only one event keeps getting the others, and one that is gone is disabled at once", async () => {
    const org = await stack.createOrg();
    const { receiver } = await endpoint(org, ["team.*"], {
      answer: ({ body }) => (body.includes("team.renamed") ? broken() : working()),
    });
    await org.call("renameTeam", { team_id: (await happen(org)).id, name: "Renamed" });
    await sendAll(stack, org);
    expect(await stateOf(org)).toMatchObject({ stopped: null, failed: 1 });
    receiver.answer = () => ({ status: 410 });
    await happen(org);
    await sendAll(stack, org);
    expect([(await stateOf(org)).stopped?.cause, (await logOf(org))[0]!.attempt_count]).toEqual(["gone", 1]);
  });

  test("with Retry-After is left alone for that long, an hour at most", async () => {
    const org = await stack.createOrg();
    const { receiver } = await endpoint(org, ["team.*"], {
      answer: () => ({ status: 429, headers: { "retry-after": "999999" } }),
    });
    for (let events = 0; events < 2; events++) await happen(org).then(() => sendAll(stack, org));
    expect(receiver.requests).toHaveLength(1);
    const [{ next_attempt_at }, { last_attempt }] = (await logOf(org)) as [any, any];
    expect(Math.round((Date.parse(next_attempt_at) - Date.parse(last_attempt.at)) / 3_600_000)).toBe(1);
  });
});

describe("sending stops", () => {
  async function ownedByAdmin() {
    const org = await stack.createOrg();
    const admin = await org.member({ role: "admin", team_id: null });
    const { taken } = await endpoint(admin, ["team.*"]);
    async function sent() {
      await happen(org);
      await sendAll(stack, org);
      return taken().length;
    }
    expect(await sent()).toBe(1);
    return { org, admin, sent };
  }

  test("when the owner is removed, and whoever resumes it owns it and gets what waited", async () => {
    const { org, admin, sent } = await ownedByAdmin();
    const { owned } = await org.call("removeMember", { member_id: admin.id });
    expect(owned).toMatchObject([{ kind: "Webhook", name }]);
    expect(await stateOf(org)).toMatchObject({ status: "paused", stopped: { cause: "owner_removed" } });
    expect(await sent()).toBe(1);
    const viewer = await org.member({ role: "viewer", team_id: null });
    const reassigning = org.call("reassignOwned", { member_id: admin.id, to: viewer.id });
    expect((await problemOf(reassigning)).detail).toContain("may not manage webhooks");

    const { member } = await org.call("getViewer", {});
    expect((await org.call("resumeWebhook", { name })).owner.id).toBe(member.id);
    expect(await sent()).toBe(3);
  });

  test("when the owner loses the permission, and a change takes it over without resuming it", async () => {
    const { org, admin, sent } = await ownedByAdmin();
    await org.call("revokeRole", { member_id: admin.id, role: "admin", team_id: null });
    expect([await sent(), (await stateOf(org)).stopped?.cause]).toEqual([1, "owner_not_permitted"]);
    await org.call("saveWebhook", { name, events: ["team.created"] });
    expect([await sent(), (await stateOf(org)).owner.id === admin.id]).toEqual([1, false]);
    expect(await org.call("resumeWebhook", { name, skip_waiting: true })).toMatchObject({ failed: 2, pending: 0 });
    expect(await sent()).toBe(2);
  });

  test.each(["pause", "delete", "close"])("at a %s, even for a worker that had already found it due", async (way) => {
    const org = await stack.createOrg();
    const { receiver } = await endpoint(org, ["team.*"]);
    await happen(org);
    const due = async () =>
      (await stack.platform.database.directory.dueWebhooks()).filter(({ org_id }) => org_id === org.tenant.orgId);
    const [found] = await due();
    if (way === "close") await stack.clientFor(org.slug, org.session).call("closeOrganisation", { confirm: org.slug });
    else await org.call(way === "pause" ? "pauseWebhook" : "deleteWebhook", { name });
    const egress = createEgress(egressOptions(stack.platform.settings));
    await sendBatch(stack.platform, egress, found!, NEVER).finally(() => egress.close());
    expect([await due(), receiver.requests]).toEqual([[], []]);
  });
});

test("checkpoints come one a minute, and the one that waits is always the newest", async () => {
  const org = await stack.createOrg();
  const { taken } = await endpoint(org, ["log.checkpoint"]);
  for (let checkpoints = 0; checkpoints < 4; checkpoints++) {
    await happen(org);
    await signLogs(stack.platform, { stoppedToo: false });
    await sendAll(stack, org);
  }
  expect((await logOf(org)).map(({ status }) => status)).toEqual(["pending", "delivered"]);
  await stack.admin`update deliveries set due_at = now() where org_id = ${org.tenant.orgId} and status = 'pending'`;
  await sendAll(stack, org);
  const newest = await new Response(await org.call("getCheckpoint", {})).text();
  expect(taken().map(({ data }) => data.checkpoint.note === newest)).toEqual([false, true]);
});

test("a stale secret is reported once, and so is its successor, and old deliveries are dropped", async () => {
  const org = await stack.createOrg();
  const { taken } = await endpoint(org, ["connection.stale"]);
  const [connection] = resources();
  await org.apply(connection, { ...connection, name: "revoked" });
  await org.call("revokeConnection", { name: "revoked" });
  async function after(days: number) {
    await stack.admin`update connections set secret_set_at = now() - make_interval(days => ${days})
      where org_id = ${org.tenant.orgId} and secret_set_at > now() - interval '90 days'`;
    await Promise.all([keepUp(stack.platform, NEVER), keepUp(stack.platform, NEVER)]);
    await sendAll(stack, org);
    return taken().map(({ data }) => data.connection.name);
  }
  expect([await after(89), await after(91), await after(91)]).toEqual([[], ["model"], ["model"]]);
  await stack.admin`update deliveries set created_at = now() - interval '31 days' where org_id = ${org.tenant.orgId}`;
  await org.apply({ ...connection, secret: { value: newKey() } });
  expect([await after(92), (await logOf(org)).length]).toEqual([["model", "model"], 1]);
});

import { expect, test } from "vitest";
import { invited, trailOf } from "./support/people.ts";
import { newKey, problemOf, resources, startStack } from "./support/stack.ts";
import { TRIGGER, withTrigger } from "./support/triggers.ts";

const stack = await startStack();
const name = "ci";

async function withDeveloper(settings: object = {}) {
  const scene = await withTrigger(stack, settings);
  const grant = { role: "developer", team_id: scene.org.teamId };
  const developer = await scene.org.member(grant);
  const owner = async () => (await scene.org.call("getTrigger", { name })).owner.id;
  return { ...scene, grant, developer, owner };
}

test("whoever changes a trigger, resumes it or takes its credential becomes its owner; a pause or a no-op does not", async () => {
  const { org, developer, owner } = await withDeveloper();
  const first = await owner();
  const back = () => org.call("reassignOwned", { member_id: developer.id, to: first });
  await developer.call("saveTrigger", TRIGGER);
  await developer.call("pauseTrigger", { name });
  expect(await owner()).toBe(first);
  for (const change of [
    () => developer.call("resumeTrigger", { name }),
    () => developer.call("saveTrigger", { ...TRIGGER, task: "Something else." }),
    () => developer.call("issueTriggerCredential", { name }),
  ]) {
    await change();
    expect(await owner()).toBe(developer.id);
    await back();
    expect(await owner()).toBe(first);
  }
  expect((await developer.call("fireTrigger", { name })).run!.started_by.id).toBe(developer.id);
  expect(await owner()).toBe(first);
});

test("removing its owner pauses a trigger, kills the token that they were given, and cancels its runs", async () => {
  const { org, developer, sender, runs } = await withDeveloper();
  await developer.call("saveTrigger", { ...TRIGGER, name: "nightly", type: "schedule", cron: "0 3 * * *" });
  await org.call("saveTrigger", { ...TRIGGER, name: "kept" });
  const client = await sender(developer);
  await client.call("fireTrigger", { name });

  const { owned } = await org.call("removeMember", { member_id: developer.id });
  expect(owned.map((thing) => `${thing.kind} ${thing.name}`)).toEqual(["Trigger ci", "Trigger nightly"]);
  expect((await org.call("listTriggers", {})).items.map(({ paused }) => paused?.cause)).toEqual([
    "owner_removed",
    undefined,
    "owner_removed",
  ]);
  expect(
    await stack.admin`select from triggers where org_id = ${org.tenant.orgId} and due_at is not null`,
  ).toHaveLength(0);
  expect(await runs()).toMatchObject([{ status: "cancelled" }]);
  expect(await trailOf(org, "trigger.paused")).toHaveLength(2);
  expect((await problemOf(org.call("fireTrigger", { name }))).detail).toContain("its owner was removed");

  expect(await org.call("resumeTrigger", { name })).toMatchObject({
    paused: null,
    credential: null,
    owner: { active: true },
  });
  expect((await problemOf(client.call("fireTrigger", { name }))).status).toBe(401);
  expect((await (await sender()).call("fireTrigger", { name })).receipt.outcome).toBe("started");
});

test("a removal that races with calls leaves no live run", async () => {
  const { org, developer, send, runs } = await withDeveloper({ type: "webhook" });
  await developer.call("saveTrigger", { ...TRIGGER, type: "webhook", task: "Theirs now." });
  expect((await send({})).outcome).toBe("started");
  const [replies] = await Promise.all([
    Promise.all([1, 2, 3, 4].map(() => send({}))),
    org.call("removeMember", { member_id: developer.id }),
  ]);
  for (const { status } of replies) expect(status).toBeOneOf([200, 403, 409]);
  expect(new Set((await runs()).map(({ status }) => status))).toEqual(new Set(["cancelled"]));
});

test("a trigger starts runs only while its owner may, and cannot be handed to someone who may not", async () => {
  const { org, developer, grant, send, owner } = await withDeveloper({ type: "webhook" });
  const first = await owner();
  await developer.call("saveTrigger", { ...TRIGGER, type: "webhook", task: "Theirs now." });
  await org.call("grantRole", { member_id: developer.id, role: "viewer" });
  await org.call("revokeRole", { member_id: developer.id, ...grant });
  expect(await send({})).toMatchObject({ status: 403, detail: expect.stringContaining("Its owner cannot start runs") });
  await org.call("reassignOwned", { member_id: developer.id, to: first });
  expect((await send({})).outcome).toBe("started");
  const { id } = await org.call("getTrigger", { name });
  expect(
    (await problemOf(org.call("reassignOwned", { member_id: first, to: developer.id, ids: [id] }))).detail,
  ).toContain("may not start runs");
});

test("a token can do only what the trigger's owner may today, whoever was given it", async () => {
  const { org, developer, grant, sender } = await withDeveloper();
  const client = await sender();
  await developer.call("saveTrigger", { ...TRIGGER, task: "Theirs now." });
  const run_id = (await client.call("fireTrigger", { name })).run!.id;
  await org.call("grantRole", { member_id: developer.id, role: "viewer" });
  await org.call("revokeRole", { member_id: developer.id, ...grant });
  expect((await client.call("getRun", { run_id })).status).toBe("queued");
  expect((await problemOf(client.call("cancelRun", { run_id }))).status).toBe(403);
  await org.call("removeMember", { member_id: developer.id });
  expect((await problemOf(client.call("getRun", { run_id }))).status).toBe(401);
});

test("a service token gives no trigger or endpoint to an owner who may not have one", async () => {
  const { org } = await withTrigger(stack);
  const admin = { role: "admin", team_id: null };
  const maker = await org.member(admin);
  const { token } = await maker.call("createServiceToken", { name: "ci", grants: [admin] });
  const service = stack.clientFor(org.slug, { authorization: `Bearer ${token}` });
  const trigger = (task: string) => service.call("saveTrigger", { ...TRIGGER, task });
  const webhook = (events: string[]) => service.call("saveWebhook", { name, url: "https://example.com/", events });
  await trigger("First.");
  await webhook(["run.*"]);
  await org.call("revokeRole", { member_id: maker.id, ...admin });
  expect((await problemOf(trigger("Second."))).detail).toContain("may not start runs");
  expect((await problemOf(webhook(["cap.*"]))).detail).toContain("may not manage webhooks");
});

test("firing by hand needs the right to change the trigger", async () => {
  const { org } = await withTrigger(stack);
  await org.call("saveRole", { name: "runner", permissions: ["runs:create", "triggers:read"] });
  const runner = await org.member({ role: "runner", team_id: null });
  expect((await problemOf(runner.call("fireTrigger", { name }))).detail).toContain("triggers:write");
  expect((await runner.call("tryTrigger", { name })).task).toBe("Look into it.");
});

test("an agent that moves to another team takes neither its trigger's credential, nor its receipts, nor its runs along", async () => {
  const { org, sender, receipts } = await withTrigger(stack, { overlap: "replace" });
  const client = await sender();
  const once = { idempotencyKey: "build-1" };
  const first = await client.call("fireTrigger", { name, payload: { of: "the first team" } }, once);
  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  await org.call("shareConnection", { name: "model", team_ids: [team.id] });
  await org.call("shareRepository", { name: "shop", team_ids: [team.id] });
  await org.apply({ ...resources()[2], team: "other" });
  for (const by of [client, org])
    expect((await problemOf(by.call("fireTrigger", { name }))).detail).toContain("has moved to another team");
  await org.call("saveTrigger", { ...TRIGGER, overlap: "replace" });
  expect(await org.call("getTrigger", { name })).toMatchObject({ team_id: team.id, credential: null });
  const heir = await org.member({ role: "developer", team_id: team.id });
  await heir.call("fireTrigger", { name });
  expect((await org.run(first.run!.id)).status).toBe("queued");
  expect(await receipts()).toMatchObject([{ reason: "Started a run." }]);
  expect((await heir.call("fireTrigger", { name }, once)).run!.team_id).toBe(team.id);
  expect((await problemOf(heir.call("getReceipt", { name, receipt_id: first.receipt.id }))).status).toBe(404);
});

test("a trigger starts a production agent only if someone has vouched for that with a second factor", async () => {
  const { org, sender } = await withTrigger(stack);
  const client = await sender();
  const admin = await invited(stack, org, [{ role: "admin", team_id: null }]);
  await admin.addTotp();
  const { kind: _, ...agent } = resources()[2];
  await admin.at(org).call("saveAgent", { ...agent, production: true });
  expect((await problemOf(client.call("fireTrigger", { name }))).detail).toContain("became production after");

  await org.call("pauseTrigger", { name });
  for (const call of [
    () => org.call("resumeTrigger", { name }),
    () => org.call("issueTriggerCredential", { name }),
    () => org.call("saveTrigger", { ...TRIGGER, task: "Other." }),
    () => org.call("saveTrigger", { ...TRIGGER, name: "new" }),
  ]) {
    expect((await problemOf(call())).detail).toContain("second factor");
  }
  await admin.at(org).call("resumeTrigger", { name });
  expect((await client.call("fireTrigger", { name })).receipt.outcome).toBe("started");
  expect((await problemOf(org.call("fireTrigger", { name }))).detail).toContain("second factor");
  const { id, owner } = await org.call("getTrigger", { name });
  const taking = { member_id: owner.id, to: (await org.call("getViewer", {})).member.id, ids: [id] };
  expect((await problemOf(org.call("reassignOwned", taking))).detail).toContain("second factor");
});

test("so does one whose repository is fetched with a production connection", async () => {
  const { org, sender } = await withTrigger(stack);
  const client = await sender();
  const admin = await invited(stack, org, [{ role: "admin", team_id: null }]);
  await admin.addTotp();
  const git = { type: "git", base_url: "https://git.example.com", secret: { value: newKey() } } as const;
  await admin.at(org).call("saveConnection", { name: "git", ...git, production: true });
  const fire = () => client.call("fireTrigger", { name });
  expect((await problemOf(fire())).detail).toContain("became production after");
  await admin.at(org).call("pauseTrigger", { name });
  await admin.at(org).call("resumeTrigger", { name });
  expect((await fire()).receipt.outcome).toBe("started");

  const changed = { ...TRIGGER, task: "Other." };
  expect((await problemOf(org.call("saveTrigger", changed))).detail).toContain("second factor");
  await admin.at(org).call("saveTrigger", changed);
  expect((await fire()).receipt.outcome).toBe("started");
});

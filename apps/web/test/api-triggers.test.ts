import { routes, type RouteName } from "@remit/contracts";
import { expireReceipts } from "@remit/services";
import { describe, expect, test } from "vitest";
import { adding, AWS_KEY, runThatLeft } from "./support/artifacts.ts";
import { trailOf } from "./support/people.ts";
import { newKey, problemOf, resources, startStack } from "./support/stack.ts";
import { SHOP, TRIGGER, withTrigger } from "./support/triggers.ts";

const stack = await startStack();
const name = "ci";

describe("a trigger's token", () => {
  test("starts a run in the owner's name, with the payload marked as data and the trigger in its RunSpec", async () => {
    const { org, sender } = await withTrigger(stack, { task: "Mend {{ payload.title }}.", ref: "pr-{{ payload.n }}" });
    const { run, receipt } = await (await sender()).call("fireTrigger", { name, payload: { title: "the cart", n: 4 } });
    const { member } = await org.call("getViewer", {});
    expect(run).toMatchObject({ ref: "pr-4", trigger: { name }, started_by: { id: member.id }, status: "queued" });
    expect(run!.task).toMatch(/^Mend <(untrusted-\w+)>the cart<\/\1>\.\n\nText inside \1 tags came from outside/);
    expect(receipt).toMatchObject({ event: "api", outcome: "started", run: { id: run!.id } });

    const { spec } = await org.call("getRunSpec", { run_id: run!.id });
    const actor = { kind: "system", id: `trigger:${run!.trigger!.id}`, on_behalf_of: member.id };
    const { settings_hash } = (await trailOf(org, "trigger.saved"))[0]!.payload;
    expect(spec).toMatchObject({ initiator: actor, trigger: { name, type: "api", settings_hash } });
    expect((await org.events(run!.id))[0]!.actor).toEqual(actor);
    await org.call("cancelRun", { run_id: run!.id });
    await org.finished(run!.id);
  });

  test("reaches its own runs, and no other run, trigger or operation", async () => {
    const { org, sender, document } = await withTrigger(stack);
    await org.apply({ ...document, name: "other" });
    const client = await sender();
    const own = (await client.call("fireTrigger", { name })).run!.id;
    const others = [(await org.queue()).id, (await org.call("fireTrigger", { name: "other" })).run!.id];
    expect((await client.call("listRuns", {})).items.map(({ id }) => id)).toEqual([own]);
    expect((await problemOf(client.call("fireTrigger", { name: "other" }))).status).toBe(404);

    const ofRuns = [
      "getRun",
      "listRunEvents",
      "streamRunEvents",
      "getRunDiff",
      "getRunLog",
      "listArtifacts",
      "getRunFile",
      "cancelRun",
    ] as const;
    for (const route of ofRuns) {
      const rest = route === "getRunFile" && { path: "report.md" };
      for (const run_id of others)
        expect([route, (await problemOf(client.call(route, { run_id, ...rest }))).detail]).toEqual([
          route,
          "There is no such run.",
        ]);
    }
    const find = (kind: "run" | "incident", id: string) => client.call("findIds", { kind, short_id: id.slice(0, 8) });
    const found = await Promise.all([own, ...others].map((id) => find("run", id)));
    expect(found.flatMap(({ ids }) => ids)).toEqual([own]);
    expect((await problemOf(find("incident", own))).code).toBe("forbidden");
    const open: string[] = [...ofRuns, "listRuns", "findIds", "fireTrigger"];
    for (const route of (Object.keys(routes) as RouteName[]).filter((one) => !open.includes(one))) {
      expect([route, (await problemOf(client.call(route, {} as never))).detail]).toEqual([
        route,
        expect.stringContaining("can only fire that trigger"),
      ]);
    }
    expect((await client.call("cancelRun", { run_id: own })).status).toBe("cancelled");
  });

  test("fetches what its run left, but cannot review what is quarantined, as its owner can", async () => {
    const { org, sender } = await withTrigger(stack);
    const client = await sender();
    const starter = { call: async () => (await client.call("fireTrigger", { name })).run } as never;
    const left = { diff: adding("config.js", AWS_KEY), files: { "report.md": "Flaky." } };
    const run_id = await runThatLeft(stack, org, left, starter);

    expect(await new Response(await client.call("getRunFile", { run_id, path: "report.md" })).text()).toBe("Flaky.");
    expect((await problemOf(client.call("getRunDiff", { run_id, review: true }))).code).toBe("forbidden");
    expect(await new Response(await org.call("getRunDiff", { run_id, review: true })).text()).toBe(left.diff);
  });

  test("stops when it is replaced, expires or is archived, and never works for another organisation", async () => {
    const { org, sender, document } = await withTrigger(stack);
    const status = async (client: Awaited<ReturnType<typeof sender>>) =>
      (await problemOf(client.call("listRuns", {}))).status;
    const [first, second] = [await sender(), await sender()];
    expect(await status(first)).toBe(401);
    await second.call("listRuns", {});
    await stack.admin`update triggers set token_expires_at = now() where org_id = ${org.tenant.orgId}`;
    expect(await status(second)).toBe(401);

    const { secret } = await org.call("issueTriggerCredential", { name });
    const at = (slug: string) => stack.clientFor(slug, { authorization: `Bearer ${secret}` });
    expect(await status(at((await withTrigger(stack)).org.slug))).toBe(404);
    expect(
      JSON.stringify([await stack.admin`select * from triggers`, await trailOf(org, "trigger.credential_issued")]),
    ).not.toContain(secret);
    expect((await org.queue({ task: `Use ${secret}` })).task).not.toContain(secret);
    await org.call("archiveTrigger", { name });
    expect(await status(at(org.slug))).toBe(401);
    expect((await org.apply(document)).resources).toMatchObject([{ change: "restored" }]);
    expect(await status(at(org.slug))).toBe(401);
  });
});

test("a key gives one run for one body, however many calls come at once, and an error for another body", async () => {
  const { org, sender, runs, document } = await withTrigger(stack);
  const client = await sender();
  const fire = (payload: object, idempotencyKey = "build-1") =>
    client.call("fireTrigger", { name, payload }, { idempotencyKey });
  const replies = await Promise.all(
    Array.from({ length: 20 }, (_, at) => fire(at % 2 ? { a: 1, b: "\ud800" } : { b: "\ud800", a: 1 })),
  );
  expect(new Set(replies.map(({ run }) => run!.id)).size).toBe(1);
  expect((await problemOf(fire({ a: 2 }))).code).toBe("idempotency_mismatch");
  expect((await org.call("getTrigger", { name })).last_receipt!.repeats).toBe(19);
  await fire({ a: 2 }, "build-2");
  expect(await runs()).toHaveLength(2);
  await org.apply({ ...document, name: "other" });
  expect((await org.call("fireTrigger", { name: "other" }, { idempotencyKey: "build-1" })).run!.trigger!.name).toBe(
    "other",
  );
});

test.each([
  ["allow", ["queued", "queued", "queued"]],
  ["skip", ["queued"]],
  ["replace", ["cancelled", "cancelled", "queued"]],
])("with overlap %s, three calls at once leave %j", async (overlap, statuses) => {
  const { org, sender, runs, receipts } = await withTrigger(stack, { overlap });
  const [client, bystander] = [await sender(), await org.queue()];
  await Promise.all([1, 2, 3].map(() => client.call("fireTrigger", { name })));
  expect((await runs()).map(({ status }) => status).sort()).toEqual(statuses);
  const why = { allow: /^Started a run\.$/, skip: /has not ended/, replace: /It replaced \w{8}\.$/ }[overlap]!;
  expect((await receipts()).at(-1)!.reason).toMatch(why);
  expect((await org.run(bystander.id)).status).toBe("queued");
  for (const { id } of await runs()) await org.call("cancelRun", { run_id: id });
  expect((await client.call("fireTrigger", { name })).receipt.outcome).toBe("started");
});

test("a trigger and its caller can only narrow what the agent may do", async () => {
  const settings = { budget: { cost_usd: 50, tool_calls: 3 }, tier: "untrusted", runs_per_hour: 1 };
  const { org, sender } = await withTrigger(stack, settings, { policy: { budget: { cost_usd: 1, tool_calls: 9 } } });
  const client = await sender();
  expect((await problemOf(client.call("fireTrigger", { name, tier: "trusted" } as never))).code).toBe("invalid_input");
  const { run } = await client.call("fireTrigger", {
    name,
    payload: { tier: "trusted", agent: "other", autonomous: true },
  });
  expect(run).toMatchObject({ tier: "untrusted", autonomous: false, budget: { cost_nano_usd: 1e9, tool_calls: 3 } });
  expect(await client.call("fireTrigger", { name })).toMatchObject({
    run: null,
    receipt: { outcome: "skipped", reason: expect.stringContaining("which is its limit") },
  });

  const [connection, , agent] = resources();
  await org.apply({ ...connection, name: "mine", personal: true }, { ...agent, connection: "mine" });
  expect((await problemOf(org.call("saveTrigger", TRIGGER))).detail).toContain("no personal connection");
  await stack.admin`update runs set created_at = now() - interval '61 minutes' where id = ${run!.id}`;
  expect((await problemOf(client.call("fireTrigger", { name }))).detail).toContain("no personal connection");
});

test("a refusal is an error with a receipt, replaces no run, and leaves its key free", async () => {
  const { org, sender, receipts, runs } = await withTrigger(stack, {
    overlap: "replace",
    task: "Mend {{ payload.title }}.",
  });
  const client = await sender();
  const fire = (payload: unknown = { title: "it" }) =>
    client.call("fireTrigger", { name, payload }, { idempotencyKey: "one" });
  await client.call("fireTrigger", { name, payload: { title: "first" } });
  expect((await problemOf(fire({}))).code).toBe("invalid_input");
  await org.call("revokeConnection", { name: "model" });
  expect((await problemOf(fire())).detail).toContain("has been revoked");
  await org.call("reinstateConnection", { name: "model" });
  const bare = org.call("fireTrigger", { name, title: "Slow" } as never);
  expect((await problemOf(bare)).detail).toContain("It takes: name, payload.");
  await org.call("pauseTrigger", { name });
  expect((await problemOf(fire())).detail).toContain("The trigger is paused.");
  expect((await org.call("tryTrigger", { name, payload: { title: "Slow" } })).problem).toContain(
    "The trigger is paused.",
  );
  expect(await runs()).toMatchObject([{ status: "queued" }]);
  await org.call("resumeTrigger", { name });
  await fire();
  expect((await receipts()).map(({ outcome }) => outcome)).toEqual([
    "started",
    "refused",
    "refused",
    "refused",
    "started",
  ]);
  for (const payload of [JSON.parse(`${"[".repeat(40)}${"]".repeat(40)}`), "x".repeat(2 ** 20)])
    expect((await problemOf(fire(payload))).code).toBe("too_large");
});

test("a receipt shows its payload without secrets, until its run is erased or two weeks have passed", async () => {
  const key = newKey();
  const { org, sender, receipts } = await withTrigger(stack, { when: "payload.go", task: "{{ payload.log }}" });
  // A run hides its own connections' secrets anyway.
  await org.apply({ ...resources({ key })[0], name: "unused" });
  const client = await sender();
  const fire = (go: boolean, idempotencyKey: string) =>
    client.call("fireTrigger", { name, payload: { go, log: `KEY=${key} \0 failed` } }, { idempotencyKey });
  const payloads = async () =>
    Promise.all(
      (await receipts()).map(async ({ id }) => (await org.call("getReceipt", { name, receipt_id: id })).payload),
    );
  const [{ run }] = [await fire(true, "a"), await fire(true, "b"), await fire(false, "c")];
  const shown = expect.stringMatching(/"log": "KEY=\[.* failed"/);
  expect(await payloads()).toEqual([shown, shown, shown]);
  expect(JSON.stringify([await payloads(), run])).not.toContain(key);

  await org.call("cancelRun", { run_id: run!.id });
  await org.call("eraseRun", { run_id: run!.id, confirm: run!.id });
  expect(await payloads()).toEqual([null, shown, shown]);
  await org.call("purgeRepository", { name: "shop", confirm: "shop" });
  await expireReceipts(stack.platform);
  expect(await payloads()).toEqual([null, shown, null]);
  await stack.admin`update receipts set created_at = created_at - interval '15 days' where org_id = ${org.tenant.orgId}`;
  await expireReceipts(stack.platform);
  expect(await payloads()).toEqual([null, null]);
  expect((await fire(true, "a")).run!.id).toBe(run!.id);
});

test("apply previews, keeps, writes back and prunes a trigger, and spares what one names", async () => {
  const org = await stack.createOrg();
  const hook = { kind: "Trigger", ...TRIGGER, type: "webhook" };
  const apply = (documents: object[], more: object = {}) => {
    const origin = { source: "git.example.com/agents", path: "a.yaml", commit: null };
    return org.call("apply", { files: [{ name: "a.yaml", content: JSON.stringify(documents), origin }], ...more });
  };
  const prune = { prune: [{ source: "git.example.com/agents", path: "" }] };
  const rest = [SHOP, ...resources()];
  expect((await apply([hook, ...rest], { dry_run: true })).resources.at(-1)).toEqual({
    kind: "Trigger",
    name,
    change: "created",
    version: null,
    diff: expect.stringContaining("+type: webhook"),
  });
  expect((await apply([hook, ...rest])).resources.at(-1)!.secret).toMatch(/^whsec_/);
  const { yaml } = (await org.call("listResources", { kind: "Trigger" })).items[0]!;
  expect((await org.call("apply", { files: [{ name: "b.yaml", content: yaml }] })).resources).toEqual([
    { kind: "Trigger", name, change: "unchanged", version: null },
  ]);
  expect((await problemOf(apply([hook, ...rest.slice(1)], prune))).detail).toContain("the trigger ci uses it");
  expect((await problemOf(apply([hook, ...rest.slice(0, -1)], prune))).detail).toContain("the trigger ci uses it");
  expect((await apply(rest, prune)).resources.at(-1)).toMatchObject({ kind: "Trigger", change: "archived" });
  for (const [change, fault] of [
    [{ agent: "nobody" }, "There is no agent nobody"],
    [{ repository: "nowhere" }, "no repository nowhere"],
    [{ team: "other" }, "belongs to its agent's team"],
    [{ secret: { value: "short" } }, "must be whsec_"],
    [{ secret: { from_env: "HOME" } }, "is read by `remit apply`"],
  ] as const) {
    expect((await problemOf(apply([{ ...hook, ...change }]))).detail).toContain(fault);
  }
});

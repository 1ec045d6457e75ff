import { authoriseLaunch, renewLease, setLimits } from "@remit/services";
import { advancePublication } from "@remit/services/publishing";
import { expect, test } from "vitest";
import { adding, runThatLeft } from "../../web/test/support/artifacts.ts";
import { end, stopsOf, take, watchedAgent } from "../../web/test/support/incidents.ts";
import { trailOf } from "../../web/test/support/people.ts";
import { eventually, newKey, type Org, problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import { SHOP, TRIGGER } from "../../web/test/support/triggers.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { liveRun, toolsIn } from "./support/live-run.ts";

const stack = await startStack();
await stack.start("gateway");

const addSecond = (org: Org) => org.apply({ ...resources()[2], name: "second" });

test("an agent's switch ends its runs, withdraws their approvals and refuses every way to start one", async () => {
  const { org, run, another } = await watchedAgent(stack);
  await addSecond(org);
  await org.apply(SHOP, { kind: "Trigger", ...TRIGGER });
  const [ended, busy, second] = [await another(), await another(), await another({ agent: "second" })];
  await ended.end();
  const queued = await org.queue();
  const held = run.call("ls", "mkdir a");
  const [approval] = await org.pending(run.id);

  const { runs_stopped, stop } = await org.call("stopAgent", { name: "fixer", reason: "It looks wrong" });
  expect([runs_stopped, stop.reason]).toEqual([3, "It looks wrong"]);
  expect((await problemOf(org.call("approve", { approval_id: approval!.id }))).code).toBe("already_decided");
  expect([await held, await busy.call("ls"), await second.call("ls")]).toEqual([[], [], ["Bash"]]);
  expect(await org.finished(queued.id)).toMatchObject({ status: "cancelled", outcome: { code: "stopped" } });
  for (const start of [
    () => org.queue(),
    () => org.call("rerun", { run_id: ended.id }),
    () => org.call("continueRun", { run_id: ended.id, message: "Go on." }),
    () => org.call("publishRun", { run_id: ended.id }),
  ]) {
    expect((await problemOf(start())).code).toBe("stopped");
  }
  await org.call("fireTrigger", { name: "ci" }).catch(() => {});
  const [receipt] = (await org.call("listReceipts", { name: "ci" })).items;
  expect(receipt).toMatchObject({ outcome: "refused", reason: expect.stringContaining("stop switch") });
  expect(receipt!.reason).not.toContain("It looks wrong");

  expect((await org.call("stopAgent", { name: "fixer" })).stop).toEqual(stop);
  await org.call("resumeAgent", { name: "fixer" });
  expect([await busy.call("ls"), await (await another()).call("ls")]).toEqual([[], ["Bash"]]);
  expect(await trailOf(org, "stop.set")).toMatchObject([{ payload: { runs: 3, reason: "It looks wrong" } }]);
  expect(await trailOf(org, "stop.lifted")).toHaveLength(1);
});

test("the organisation's switch holds back a reply that is on its way, and reaches no other organisation", async () => {
  const { promise: switched, resolve } = Promise.withResolvers<void>();
  const { org, ask, model } = await liveRun(stack, () => switched.then(() => bash("ls")));
  const neighbour = await watchedAgent(stack);
  await addSecond(org);
  const asked = ask();
  await eventually(() => expect(model.requests).toHaveLength(1));
  await org.call("stopOrganisation", {});
  resolve();
  expect([toolsIn((await asked).text), await neighbour.run.call("ls")]).toEqual([[], ["Bash"]]);
  expect((await problemOf(org.queue({ agent: "second" }))).detail).toContain("organisation's stop switch");

  await org.call("stopAgent", { name: "fixer" });
  expect((await org.call("resumeOrganisation", {})).items).toMatchObject([{ agent: { name: "fixer" } }]);
  expect((await org.queue({ agent: "second" })).status).toBe("queued");
});

test("a stop waits for a run that is being created, and ends it", async () => {
  const { org } = await watchedAgent(stack);
  const waiting = (count: number) =>
    eventually(async () => {
      const rows = await stack.admin`select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock'`;
      expect(rows.count).toBe(count);
    });
  const { creating, stopping } = await stack.admin.begin(async (sql) => {
    await sql`lock table run_tasks`;
    const creating = org.queue();
    await waiting(1);
    const stopping = org.call("stopAgent", { name: "fixer" });
    await Promise.race([stopping, waiting(2)]);
    return { creating, stopping };
  });
  const [{ id }] = await Promise.all([creating, stopping]);
  expect((await org.run(id)).outcome?.code).toBe("stopped");
});

test("a pause reaches the runs that were busy when it was set, at whichever step they take next", async () => {
  const { org, run, another } = await watchedAgent(stack);
  const [calling, working, queued, preparing] = [
    await another(),
    await another(),
    await org.queue(),
    await org.queue(),
  ];
  const lease = (await take(stack, org, preparing.id))!;
  const busy = [calling.id, working.id, queued.id, preparing.id];
  await stack.admin.begin(async (sql) => {
    await sql`select from runs where id in ${sql(busy)} for no key update`;
    await run.report();
  });
  expect(await stack.admin`select from runs where id in ${stack.admin(busy)} and stop is null`).toHaveLength(4);

  expect(await calling.call("ls")).toEqual([]);
  expect((await renewLease(working.lease)).stop).toBe(true);
  expect(await take(stack, org, queued.id)).toBeNull();
  expect(await authoriseLaunch(lease, "0".repeat(40), "test")).toBeNull();
  for (const one of [calling.lease, working.lease, lease]) await end(one);
  for (const id of busy) expect((await org.run(id)).outcome?.code).toBe("stopped");
});

test("a stop between a run's end and its automatic publishing withdraws that", async () => {
  const org = await stack.createOrg();
  const git = { kind: "Connection", name: "code", type: "git", base_url: "https://git.example.com" };
  await org.apply(...resources(), { ...git, secret: { value: newKey() } });
  const publishing: Org["call"] = (name, input) => org.call(name, { ...input, publish: { base: "main" } });
  const ended = () => runThatLeft(stack, org, { diff: adding("a.txt", "hello") }, { call: publishing });
  async function advance(run_id: string) {
    const [row] = await stack.admin`select id from publications where run_id = ${run_id}`;
    const delivery = await advancePublication(stack.platform, { org_id: org.tenant.orgId, id: row!.id });
    return [delivery !== null, (await org.run(run_id)).publication!.status];
  }
  const [first, second] = [await ended(), await ended()];
  expect(await advance(first)).toEqual([true, "publishing"]);
  await org.call("stopAgent", { name: "fixer" });
  expect(await advance(second)).toEqual([false, "withdrawn"]);
});

test("whoever may cancel runs stops an agent, and only its team's admin resumes it, for production with a second factor", async () => {
  const org = await stack.createOrg();
  await org.apply(...resources());
  const elsewhere = await org.call("createTeam", { slug: "elsewhere", name: "Elsewhere" });
  const developer = await org.member({ role: "developer", team_id: org.teamId });
  const admin = await org.member({ role: "admin", team_id: org.teamId });
  const stranger = await org.member({ role: "admin", team_id: elsewhere.id });
  const onlooker = await org.member({ role: "admin", team_id: elsewhere.id }, { role: "viewer", team_id: org.teamId });
  const fixer = { name: "fixer" };
  expect((await problemOf(onlooker.call("stopAgent", fixer))).status).toBe(403);
  await developer.call("stopAgent", fixer);
  expect([(await stopsOf(developer)).length, await stopsOf(stranger)]).toEqual([1, []]);
  for (const other of [developer, onlooker])
    expect((await problemOf(other.call("resumeAgent", fixer))).status).toBe(403);
  expect((await admin.call("resumeAgent", fixer)).items).toEqual([]);

  await stack.admin`update connections set production = true where org_id = ${org.tenant.orgId}`;
  await developer.call("stopAgent", fixer);
  expect((await problemOf(admin.call("resumeAgent", fixer))).code).toBe("second_factor_required");
  await org.call("stopOrganisation", {});
  expect((await problemOf(org.call("resumeOrganisation", {}))).detail).toContain("needs a second factor");
  expect(await stopsOf(stranger)).toMatchObject([{ agent: null }]);
});

test("an organisation that is over its limit on requests can still be stopped", async () => {
  const org = await stack.createOrg();
  await setLimits(stack.platform, { slug: org.slug, requests_per_minute: 1 });
  await eventually(async () => expect((await problemOf(stopsOf(org))).code).toBe("rate_limited"));
  expect((await org.call("stopOrganisation", {})).stop.agent).toBeNull();
});

import { randomBytes, randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { appendEvents } from "@remit/db";
import { expireRuns, redactorFor, storeArtifacts } from "@remit/services";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { launch } from "../../gateway/test/support/live-run.ts";
import { adding, runThatLeft } from "./support/artifacts.ts";
import { endedRun, erase, faultsOf, namesIn, orgWithAgent, trailOf, uploaded } from "./support/forgetting.ts";
import { type Org, problemOf, startStack } from "./support/stack.ts";

const stack = await startStack();
const { platform } = stack;

const codeOf = async (call: Promise<unknown>) => (await problemOf(call)).code;
const tasksOf = (org: Org, ...ids: string[]) => Promise.all(ids.map(async (id) => (await org.run(id)).task));
const purge = (org: Org, name = "shop") => org.call("purgeRepository", { name, confirm: name });
const elsewhere = { repository: { url: "https://git.example.com/blog.git" } };

test("a preview changes nothing, and only an owner who types the run's id erases it", async () => {
  const org = await orgWithAgent(stack);
  const [run_id, other] = [await endedRun(org, await uploaded(org)), await endedRun(org)];
  const count = (await org.events(run_id)).length;
  expect(await org.call("previewErasure", { run_id })).toMatchObject({
    runs: 1,
    events: count - 1,
    uploads: 1,
    blocked: null,
    confirm: run_id.slice(0, 8),
    not_reached: expect.arrayContaining([expect.stringContaining("Backups")]),
  });
  expect(await codeOf(erase(await org.member({ role: "admin", team_id: null }), run_id))).toBe("forbidden");
  for (const confirm of ["", "yes", run_id.slice(0, 7), other.slice(0, 8)])
    expect(await codeOf(org.call("eraseRun", { run_id, confirm }))).toBe("invalid_input");
  expect(await org.run(run_id)).toMatchObject({ task: "Fix it.", erased: null });

  await stack.admin`update runs set model_failure = 'A provider quoted the prompt.' where id = ${run_id}`;
  expect(await erase(org, run_id, "A request")).toMatchObject({ erased: 1 });
  expect(await erase(org, run_id)).toMatchObject({ erased: 0 });
  const events = await trailOf(org, "run.erased");
  expect(events).toMatchObject([{ payload: { run_id, cause: "request", events: count, reason: "A request" } }]);
  expect(await org.run(run_id)).toMatchObject({
    status: "cancelled",
    erased: { cause: "request", seq: events[0]!.seq },
  });
  expect(await tasksOf(org, run_id, other)).toEqual(["[erased]", "Fix it."]);
  expect(await stack.admin`select stop, model_failure from runs where id = ${run_id}`).toEqual([
    { stop: null, model_failure: null },
  ]);
  expect(await faultsOf(org, run_id)).toEqual([null, null]);
  expect(await codeOf(org.call("rerun", { run_id }))).toBe("erased");
  expect(await codeOf(org.call("continueRun", { run_id, message: "Go on." }))).toBe("erased");
});

test("content that is gone with no erasure on record is a fault, and is never called erased", async () => {
  const org = await orgWithAgent(stack);
  const [lost, erased] = [await endedRun(org), await endedRun(org)];
  await erase(org, erased);
  await stack.admin`delete from event_payloads where stream = ${lost} and seq > 1`;
  await stack.admin`delete from run_tasks where run_id = ${lost}`;
  // A row that borrows the other run's event.
  await stack.admin`insert into erasures (org_id, run_id, seq) select org_id, ${lost}, seq from erasures where run_id = ${erased}`;
  expect(await faultsOf(org, lost)).toEqual([{ seq: 2, fault: "missing_payload" }, null]);
  expect(await org.run(lost)).toMatchObject({ erased: null, task: expect.stringContaining("missing") });

  expect((await org.call("verifyRun", { run_id: lost })).faults).toMatchObject([{ stream: lost }]);

  await stack.admin`delete from event_payloads where stream = ${org.tenant.orgId} and seq = 1`;
  expect(await faultsOf(org, erased)).toEqual([null, { seq: 1, fault: "missing_payload" }]);
  expect((await org.call("searchTrail", { type: "org.created" })).items[0]!.summary).toContain("no erasure accounts");
});

test("the database itself erases only a sealed run of the tenant, with its erasure on record and no hold", async () => {
  const [org, stranger] = [await orgWithAgent(stack), await stack.createOrg()];
  const [run_id, erased] = [await endedRun(org), await endedRun(org)];
  await erase(org, erased);
  const attempt = (query: ReturnType<typeof sql>, { tenant } = org) =>
    platform.database.withTenant(tenant, (db) => db.execute(query));
  const direct = sql`select erase_run(${run_id})`;

  await expect(attempt(sql`delete from event_payloads`)).rejects.toThrow("permission denied");
  await expect(attempt(direct, stranger)).rejects.toThrow("no rows");
  await expect(attempt(direct)).rejects.toThrow("not on record");
  await attempt(sql`insert into erasures (run_id, seq) select ${run_id}, seq from erasures`);
  await expect(attempt(direct)).rejects.toThrow("not on record");
  expect(await faultsOf(org, run_id)).toEqual([null, null]);

  await attempt(sql`select erase_run(${erased})`);
  await org.call("placeHold", { reason: "An inquiry" });
  await expect(attempt(sql`select erase_run(${erased})`)).rejects.toThrow("legal hold");
});

test("the database takes no more than a true record of an erasure names", async () => {
  const org = await orgWithAgent(stack);
  const [run_id, { id: live }] = [await endedRun(org), await org.queue()];
  const events = (await org.events(run_id)).length;
  const write = (type: string, payload: object) =>
    platform.database.withTenant(org.tenant, (db) =>
      appendEvents(db, db.orgId, [{ type, actor: { kind: "system", id: "clock" }, payload: payload as never }]),
    );
  async function eraseBy(type: string, payload: { run_id: string; events: number; copies?: number[] }) {
    const seq = await write(type, payload);
    await platform.database.withTenant(org.tenant, async (db) => {
      await db.execute(sql`insert into erasures (run_id, seq) values (${payload.run_id}, ${seq})`);
      await db.execute(sql`select erase_run(${payload.run_id})`);
    });
  }

  await expect(eraseBy("run.erased", { run_id: live, events: 1 })).rejects.toThrow("not sealed");
  await expect(eraseBy("run.erased", { run_id, events: events - 1 })).rejects.toThrow("not on record");
  await expect(eraseBy("hold.lifted", { run_id, events })).rejects.toThrow("not on record");
  const copies = [
    await write("approval.answered", { run_id }),
    await write("approval.answered", { run_id: live }),
    await write("hold.placed", { run_id }),
  ];
  await eraseBy("run.erased", { run_id, events, copies });
  const left = await stack.admin`
    select seq from event_payloads where stream = ${org.tenant.orgId} and seq in ${stack.admin(copies)} order by seq`;
  expect(left.map(({ seq }) => seq)).toEqual(copies.slice(1));
});

test("a follow-up cannot be repeated or continued once the work that it started from is erased", async () => {
  const org = await orgWithAgent(stack);
  const first = await runThatLeft(stack, org, { diff: adding("a.txt", "one") });
  const { id: run_id } = await org.call("continueRun", { run_id: first, message: "Go on." });
  await org.call("cancelRun", { run_id });
  await erase(org, first);
  const attempts = [org.call("rerun", { run_id }), org.call("continueRun", { run_id, message: "Again." })];
  expect(await Promise.all(attempts.map(codeOf))).toEqual(["erased", "erased"]);
});

test("a run is not erased while it, or a follow-up of it, is under way", async () => {
  const org = await orgWithAgent(stack);
  const { id: run_id } = await org.queue();
  expect((await problemOf(erase(org, run_id))).detail).toContain("has not ended");
  await org.call("cancelRun", { run_id });
  const next = await org.call("continueRun", { run_id, message: "Go on." });
  expect(await org.call("previewErasure", { run_id })).toMatchObject({
    runs: 0,
    blocked: expect.stringContaining("follow-up"),
  });
  expect(await codeOf(erase(org, run_id))).toBe("conflict");

  await org.call("cancelRun", { run_id: next.id });
  expect((await org.call("previewErasure", { run_id })).copied_to).toEqual([next.id]);
  await erase(org, run_id);
  expect(await tasksOf(org, run_id, next.id)).toEqual(["[erased]", "Go on."]);
});

test("an upload goes with the last run that needs it", async () => {
  const org = await orgWithAgent(stack);
  const bytes = randomBytes(64);
  const shared = await uploaded(org, bytes);
  const runs = [
    await endedRun(org, shared),
    await endedRun(org, shared),
    await endedRun(org, await uploaded(org, bytes)),
  ];
  const left = [];
  for (const id of runs) {
    await erase(org, id);
    left.push(namesIn(stack, org, "blobs").length);
  }
  expect(left).toEqual([1, 1, 0]);
  expect((await org.call("getLimits", {})).storage_bytes).toBe(0);
});

test("a file that a crash left behind is deleted by the next sweep, and one still in use is not", async () => {
  const org = await orgWithAgent(stack);
  await endedRun(org, await uploaded(org));
  const [used] = namesIn(stack, org, "blobs");
  const { sha256: orphan } = await platform.blobs.put(org.tenant, [randomBytes(8)]);
  const notes = join(platform.settings.dataDir, "erasing", org.tenant.orgId);
  mkdirSync(notes, { recursive: true });
  for (const name of [used!, orphan]) writeFileSync(join(notes, name), "");
  await expireRuns(platform, new AbortController().signal);
  expect([namesIn(stack, org, "blobs"), namesIn(stack, org, "erasing")]).toEqual([[used], []]);
});

test("what a worker wrote after it had lost its run does not stay where no erasure would find it", async () => {
  const org = await orgWithAgent(stack);
  const { id, lease } = await launch(stack, org);
  const redactor = await redactorFor(lease);
  const store = (log: string, by = lease) => storeArtifacts(by, redactor, { diff: null, diffProblem: null, log });
  await expect(store("The first worker's.", { ...lease, id: randomUUID() })).rejects.toThrow("another worker");
  await store("The second worker's.");
  expect(namesIn(stack, org, "blobs")).toHaveLength(2);
  await expireRuns(platform, new AbortController().signal);
  expect(namesIn(stack, org, "blobs")).toEqual((await org.run(id)).artifacts.map(({ sha256 }) => sha256));
});

test("a repeated request neither gives an erased run's task back nor starts it again", async () => {
  const org = await orgWithAgent(stack);
  const input = { agent: "fixer", task: "A private matter.", ...elsewhere };
  const create = (idempotencyKey: string) => org.call("createRun", input, { idempotencyKey });
  const [gone, kept] = [await create("one"), await create("two")];
  await org.call("cancelRun", { run_id: gone.id });
  await erase(org, gone.id);
  expect(await codeOf(create("one"))).toBe("erased");
  expect(await create("two")).toEqual(kept);
  expect((await org.call("listRuns", {})).items).toHaveLength(2);
});

test("a purge erases a repository's runs in batches, and leaves those that are live, held or elsewhere", async () => {
  const org = await orgWithAgent(stack);
  const held = await endedRun(org);
  const many = await Promise.all(Array.from({ length: 52 }, () => endedRun(org)));
  const [other, live] = [await endedRun(org, elsewhere), await launch(stack, org)];
  await org.call("placeHold", { run_id: held, reason: "An inquiry" });
  const cache = join(platform.settings.dataDir, "sources", org.tenant.orgId, (await org.run(held)).repository.id);
  mkdirSync(cache, { recursive: true });

  const skipped = { live: 1, held: 1 };
  expect(await org.call("previewPurge", { name: "shop" })).toMatchObject({ runs: 52, skipped, confirm: "shop" });
  expect(await codeOf(org.call("purgeRepository", { name: "shop", confirm: "blog" }))).toBe("invalid_input");
  expect([await purge(org), await purge(org)]).toEqual([
    { erased: 50, remaining: 2, skipped },
    { erased: 2, remaining: 0, skipped },
  ]);
  expect(await tasksOf(org, held, other, live.id)).toEqual(["Fix it.", "Fix it.", "Fix it."]);
  const events = await trailOf(org, "run.erased");
  expect(events.map(({ payload }) => payload.run_id).sort()).toEqual(many.toSorted());
  for (const { seq, payload } of [events[0]!, events.at(-1)!]) {
    expect((await org.run(payload.run_id)).erased).toMatchObject({ seq, cause: "purge" });
    expect(await faultsOf(org, payload.run_id)).toEqual([null, null]);
  }

  // The fetched repository waits for the run that may be reading it.
  expect(namesIn(stack, org, "sources")).toHaveLength(1);
  await stack.admin`update runs set lease_id = null where id = ${live.id}`;
  await expireRuns(platform, new AbortController().signal);
  expect(namesIn(stack, org, "sources")).toEqual([]);
});

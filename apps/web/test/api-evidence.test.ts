import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RouteInput } from "@remit/contracts";
import { createRedactor } from "@remit/core";
import { appendEvents } from "@remit/db";
import { expect, test } from "vitest";
import { adding, AWS_KEY, runThatLeft } from "./support/artifacts.ts";
import {
  eventsOf,
  exported,
  faultsIn,
  keyOf,
  type Line,
  lineOf,
  recordsOf,
  verify,
  witnessOf,
} from "./support/evidence.ts";
import { endedRun, erase, orgWithAgent, trailOf } from "./support/forgetting.ts";
import { type Org, problemOf, startStack } from "./support/stack.ts";
import { superuser } from "./support/superuser.ts";

const stack = await startStack();

test("a file is witnessed only by a kept checkpoint that covers it, and each export is on the trail", async () => {
  const org = await orgWithAgent(stack);
  const { id } = await org.queue();
  const [early, key] = [await witnessOf(org), await keyOf(org)];
  expect(await verify(await exported(org, id), key)).toMatchObject({ ok: true, runs: { unfinished: 1 } });
  await org.call("cancelRun", { run_id: id });
  const covering = await witnessOf(org);
  const records = await exported(org, id);
  await org.queue();
  const outcome = async (witness: typeof early) => verify(records, key, { witness });
  expect(await outcome(covering)).toMatchObject({ witnessed: true });
  expect(await outcome(early)).toMatchObject({ ok: true, witnessed: false, witness: { later_events: 2 } });
  expect(faultsIn(await outcome(await witnessOf(org)))).toEqual([["unlinked_checkpoint", null]]);
  expect(faultsIn(await outcome(await witnessOf(await stack.createOrg())))).toEqual([["unlinked_checkpoint", null]]);
  const unsigned = {
    checkpoint: { ...covering.checkpoint, note: { ...early.checkpoint.note, text: covering.checkpoint.note.text } },
  };
  expect(faultsIn(await outcome(unsigned))).toEqual([["bad_signature", null]]);
  expect(await trailOf(org, "evidence.exported")).toHaveLength(2);
  expect((await problemOf(org.call("exportRun", { run_id: id, witness_size: 999 }))).detail).toContain("rolled back");
});

async function fill(org: Org, count: number) {
  const payload = createRedactor().json({ names: [] });
  const many = Array(count).fill({ type: "redaction.changed", actor: { kind: "system", id: "operator" }, payload });
  await stack.platform.database.withTenant(org.tenant, (db) => appendEvents(db, db.orgId, many));
}

test("a download breaks off when its reader loses access", async () => {
  const org = await stack.createOrg();
  await fill(org, 1000);
  const auditor = await org.member({ role: "auditor", team_id: null });
  const body = (await auditor.call("exportEvidence", {})).values();
  await body.next();
  await org.call("removeMember", { member_id: auditor.id });
  // Access is checked once a second.
  await sleep(1100);
  await expect(Array.fromAsync(body)).rejects.toThrow(/./);
});

test("a checkpoint from long ago links to a file that was exported for it, and to no other", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedRun(org);
  const [witness, key] = [await witnessOf(org), await keyOf(org)];
  await fill(org, 10_001);
  expect(faultsIn(await verify(await exported(org, run_id), key, { witness }))).toEqual([
    ["unlinked_checkpoint", null],
  ]);
  const linked = await recordsOf(org.call("exportRun", { run_id, witness_size: witness.checkpoint.size }));
  expect((await verify(linked, key, { witness })).witnessed).toBe(true);
  const other = { checkpoint: { ...witness.checkpoint, root: new Uint8Array(32) } };
  expect(faultsIn(await verify(linked, key, { witness: other }))).toEqual([["forked_log", null]]);
});

test("history that the holder of both the database and the key rewrote verifies alone, and not with a kept checkpoint", async () => {
  const org = await orgWithAgent(stack);
  const id = await endedRun(org);
  const [witness, key, root] = [await witnessOf(org), await keyOf(org), superuser(stack, org)];
  const honestTree = lineOf(await exported(org, id), "tree");
  await root.rewrite(id, (events) => void (events.at(-1)!.payload.message = "Nothing happened."));
  await root.replant();
  root.wipeSignersMemory();
  const records = await exported(org, id);
  expect(await verify(records, key)).toMatchObject({ ok: true, witnessed: false });
  expect(faultsIn(await verify(records, key, { witness }))).toEqual([["forked_log", null]]);

  // The honest history's leaves do pass through the kept checkpoint.
  const grafted = records.map((line) => (line.record === "tree" ? honestTree : line));
  expect((await verify(grafted, key, { witness })).faults).toMatchObject([
    { code: "changed_file", message: expect.stringContaining("does not lead to its checkpoint") },
  ]);
});

test("a period's file holds the runs of that repository that were under way in it, and no run can be taken out", async () => {
  const org = await orgWithAgent(stack);
  const now = async () =>
    (await stack.admin`select pg_sleep(0.002), clock_timestamp() as at, pg_sleep(0.002)`)[0]!.at.toISOString();
  const before = await endedRun(org);
  const { id: across } = await org.queue();
  const since = await now();
  const within = await endedRun(org);
  const elsewhere = await endedRun(org, { repository: { url: "https://git.example.com/blog.git" } });
  const until = await now();
  const after = await endedRun(org);
  const key = await keyOf(org);

  async function runsOf(filter: RouteInput<"exportEvidence">) {
    const records = await recordsOf(org.call("exportEvidence", filter));
    expect((await verify(records, key)).faults).toEqual([]);
    const runs = records.filter(({ record }) => record === "run").map(({ id }) => id);
    const fewer = records.filter(({ id, stream }) => ![id, stream].includes(runs[0] ?? ""));
    expect((await verify(fewer, key)).ok).toBe(runs.length === 0);
    return runs;
  }
  expect(await runsOf({ repository: "shop", since, until })).toEqual([across, within]);
  expect(await runsOf({ since })).toEqual([across, within, elsewhere, after]);
  expect(await runsOf({ until: "2020-01-01" })).toEqual([]);
  expect(await runsOf({})).toEqual([before, across, within, elsewhere, after]);
  expect((await problemOf(org.call("exportEvidence", { since: until, until: since }))).detail).toContain("later than");
  expect((await problemOf(org.call("exportEvidence", { repository: "other" }))).status).toBe(404);
});

test("an organisation's file ends with its trail, which has only events", async () => {
  const org = await orgWithAgent(stack);
  await endedRun(org);
  const [records, key] = [await recordsOf(org.call("exportEvidence", {})), await keyOf(org)];
  const faultsWith = async (last: Line) => (await verify(records.toSpliced(-1, 0, last), key)).faults;
  expect(await faultsWith(lineOf(records, "trail"))).toMatchObject([{ message: "A stream follows the trail." }]);
  expect(await faultsWith({ record: "artifact", data: "AAAA" })).toMatchObject([
    { message: "The trail has no artifacts." },
  ]);
});

test("a quarantined artifact stays out of the file until it is released, and then cannot be left out", async () => {
  const org = await orgWithAgent(stack);
  const id = await runThatLeft(stack, org, { diff: adding("a", AWS_KEY) });
  const [held, key] = [await exported(org, id), await keyOf(org)];
  const bytesIn = (records: typeof held) => records.map(({ data = "" }) => atob(data)).join("");
  expect(bytesIn(held)).not.toContain(AWS_KEY);
  expect(await verify(held, key)).toMatchObject({ ok: true, artifacts: { withheld: 1 } });

  await org.call("releaseArtifact", { run_id: id, kind: "diff", reason: "It is a sample." });
  const released = await exported(org, id);
  expect(bytesIn(released)).toContain(AWS_KEY);
  expect(await verify(released, key)).toMatchObject({ ok: true, artifacts: { withheld: 0 } });
  const { seq } = eventsOf(released, "artifact.stored").find(({ payload }) => payload.kind === "diff")!;
  expect(
    faultsIn(
      await verify(
        released.filter(({ data }) => !data),
        key,
      ),
    ),
  ).toEqual([["changed_artifact", seq]]);
});

test("one run's erasure excuses no other run's missing payload", async () => {
  const org = await orgWithAgent(stack);
  const [erased, other] = [await endedRun(org), await endedRun(org)];
  await erase(org, erased);
  const [records, key] = [await exported(org, erased), await keyOf(org)];
  expect(await verify(records, key)).toMatchObject({ ok: true, runs: { erased: 1 } });
  const bare = records.filter(({ record }) => record !== "aside");
  expect(faultsIn(await verify(bare, key))).toEqual([["changed_task", 1]]);
  const asideFaults = async (change: (aside: Line) => unknown) => {
    const changed = structuredClone(records);
    change(lineOf(changed, "aside"));
    return (await verify(changed, key)).faults.map(({ code }) => code);
  };
  expect(await asideFaults((aside) => aside.seq++)).toEqual(["edited_event"]);
  expect(await asideFaults((aside) => aside.payload.events++)).toEqual(["edited_payload"]);
  expect(await asideFaults((aside) => aside.position--)).toEqual(["not_in_log"]);
  const ofTheRun = { ...eventsOf(records)[0], record: "aside" };
  expect(await asideFaults((aside) => Object.assign(aside, ofTheRun))).toEqual(["foreign_event"]);

  await stack.admin`delete from event_payloads where stream = ${other} and seq = 2`;
  await stack.admin`update erasures set run_id = ${other} where run_id = ${erased}`;
  expect(faultsIn(await org.call("verifyRun", { run_id: other }))).toEqual([["foreign_event", null]]);
});

test("the server's own check names what was changed where it is stored", async () => {
  const org = await orgWithAgent(stack);
  const damaged = async (damage: (id: string) => unknown) => {
    const id = await runThatLeft(stack, org, { diff: adding("a", crypto.randomUUID()) });
    expect((await org.call("verifyRun", { run_id: id })).ok).toBe(true);
    await damage(id);
    return faultsIn(await org.call("verifyRun", { run_id: id })).map(([code]) => code);
  };
  const { admin, platform } = stack;
  const unchecked = (statement: string) => admin.unsafe(`set local session_replication_role = replica; ${statement}`);
  expect(
    await damaged((id) => admin`update run_specs set canonical = replace(canonical, 'rm', 'mv') where run_id = ${id}`),
  ).toEqual(["changed_spec"]);
  expect(
    await damaged((id) => admin`update event_payloads set canonical = '{' where stream = ${id} and seq = 2`),
  ).toEqual(["edited_payload"]);
  expect(await damaged((id) => unchecked(`delete from events where stream = '${id}' and seq = 2`))).toEqual([
    "dropped_event",
  ]);
  expect(await damaged((id) => unchecked(`delete from events where stream = '${id}' and seq > 2`))).toEqual([
    "cut_off",
  ]);
  const dropSeal = (id: string) =>
    unchecked(`update runs set finished_at = now() - interval '1 hour' where id = '${id}';
    with seal as (delete from events where stream = '${id}' and type = 'run.finished' returning seq)
    update log_leaves set stream = gen_random_uuid() where stream = '${id}' and seq = (select seq from seal)`);
  expect(await damaged(dropSeal)).toEqual(["cut_off"]);
  const addAfterSeal = (
    id: string,
  ) => admin`insert into events (org_id, stream, seq, v, at, type, actor, payload_hash, prev_hash, hash)
    select org_id, stream, seq + 1, v, at, type, actor, payload_hash, hash, hash from events where stream = ${id} and type = 'run.finished'`;
  expect(await damaged(addAfterSeal)).toEqual(["edited_event"]);
  expect(
    await damaged(async (id) => {
      const [diff] =
        await admin`select encode(sha256, 'hex') as name from artifacts where run_id = ${id} and kind = 'diff'`;
      writeFileSync(join(platform.settings.dataDir, "blobs", org.tenant.orgId, diff!.name), "other");
    }),
  ).toEqual(["changed_artifact"]);
});

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hashesFrom, isConsistent, isIncluded, leafOf, parseCheckpoint } from "@remit/core/log";
import { checkLogs, restartLog, rotateSigningKey, signLogs } from "@remit/services";
import { ensureKeys } from "@remit/services/start";
import { describe, expect, test } from "vitest";
import { exported, faultsIn, keyOf, noteOf, verify, witnessOf } from "./support/evidence.ts";
import { leafHash, rootOf, signerFor } from "./support/forge.ts";
import { endedRun, orgWithAgent, trailOf } from "./support/forgetting.ts";
import { type Org, problemOf, startStack } from "./support/stack.ts";
import { superuser } from "./support/superuser.ts";

const stack = await startStack();
const { platform } = stack;

const sweep = (stoppedToo = false) => signLogs(platform, { stoppedToo });
const latest = async (org: Org) => (await org.call("listCheckpoints", { limit: 1 })).items[0]!;
const feed = async (org: Org, after = 0) => (await org.call("listEvents", { after })).items;

async function signedOrg() {
  const org = await orgWithAgent(stack);
  const id = await endedRun(org);
  return { org, id, kept: await witnessOf(org), key: await keyOf(org), root: superuser(stack, org) };
}

async function selfCheck(org: Org) {
  await stack.admin`update log_states set check_due_at = now() + interval '1 day'`;
  await org.call("requestSelfCheck", {});
  await checkLogs(platform, new AbortController().signal);
  return (await org.call("getLog", {})).self_check!;
}

test("a sweep signs RFC 6962's tree of every event once, and the API proves each leaf and each step", async () => {
  const org = await orgWithAgent(stack);
  await Promise.all([sweep(), endedRun(org), sweep(), endedRun(org), sweep()]);
  const older = parseCheckpoint((await latest(org)).note)!;
  await org.queue();
  await sweep();
  const newer = parseCheckpoint((await latest(org)).note)!;
  const events = await feed(org);
  const [{ count }] = await stack.admin<
    [{ count: number }]
  >`select count(*)::int from events where org_id = ${org.tenant.orgId}`;
  expect([newer.size, events.length, Buffer.from(newer.root)]).toEqual([
    count,
    count,
    rootOf(events.map(({ hash }) => leafHash(hash))),
  ]);

  for (const { stream, seq, hash, position } of events) {
    const { proof } = await org.call("proveInclusion", { stream, seq });
    expect(isIncluded(leafOf(hash), position - 1, newer, hashesFrom(proof))).toBe(true);
  }
  const { proof } = await org.call("proveConsistency", { from: older.size });
  expect(isConsistent(older, newer, hashesFrom(proof))).toBe(true);
  const { stream, seq } = events.at(-1)!;
  expect((await problemOf(org.call("proveInclusion", { stream, seq, size: older.size }))).status).toBe(404);
  expect((await problemOf(org.call("proveConsistency", { from: 1, to: count + 1 }))).detail).toContain(
    `at most ${count}`,
  );
});

test("the feed resumes with no gap and no repeat, and is not for one who cannot read every run", async () => {
  const { org, id } = await signedOrg();
  const seen = await feed(org);
  const page = await org.call("listEvents", { after: 1, limit: 2 });
  expect([page.items, page.next_cursor]).toEqual([seen.slice(1, 3), "3"]);
  const later = await endedRun(org);
  await sweep();
  const more = await feed(org, seen.length);
  expect([...seen, ...more]).toEqual(await feed(org));
  expect(new Set([...seen, ...more].map(({ stream }) => stream))).toEqual(new Set([org.tenant.orgId, id, later]));
  expect((await problemOf(org.call("listEvents", { after: 999 }))).detail).toContain("restored");

  await org.call("saveRole", { name: "trail", permissions: ["ledger:read"] });
  const narrow = await org.member({ role: "trail", team_id: null });
  for (const name of ["listEvents", "exportEvidence"] as const)
    expect((await problemOf(narrow.call(name, {}))).detail).toContain("runs:read");
});

describe("the signer", () => {
  test("refuses a rewritten tree, says so everywhere, and goes on once it is put back", async () => {
    const { org, id, root } = await signedOrg();
    const restore = await root.backUp();
    await root.rewrite(id, (events) => void (events.at(-1)!.payload.message = "Nothing happened."));
    await root.replant();
    await org.queue();
    await sweep();
    expect(await stack.admin`select from checkpoints where org_id = ${org.tenant.orgId}`).toHaveLength(0);
    expect(await trailOf(org, "log.signing_refused")).toMatchObject([
      { payload: { reason: expect.stringContaining("rewritten") } },
    ]);
    for (const call of [noteOf, feed, () => exported(org, id)])
      expect((await problemOf(call(org))).code).toBe("log_stopped");

    await restore();
    await stack.admin`update log_states set refusal = 'Rewritten.' where org_id = ${org.tenant.orgId}`;
    await org.call("createTeam", { slug: "new", name: "New" });
    await sweep(true);
    expect((await feed(org)).at(-1)!.type).toBe("team.created");
  });

  test("that has lost its memory still keeps to the checkpoint in the database", async () => {
    const { org, root } = await signedOrg();
    root.wipeSignersMemory();
    await stack.admin`delete from log_leaves where org_id = ${org.tenant.orgId}`;
    expect((await org.call("getLog", {})).refusal).toContain("that were signed");
  });

  test("takes no key on the database's word", async () => {
    const { org, key } = await signedOrg();
    await stack.admin`update log_keys set key = ${signerFor(key.split("+")[0]!).key} where org_id = ${org.tenant.orgId}`;
    expect(await org.call("getLog", {})).toMatchObject({ key, refusal: expect.stringContaining("replaced") });
    await stack.admin`update log_keys set key = ${key} where org_id = ${org.tenant.orgId}`;
  });

  test("refuses a restored backup until a new log names the last checkpoint", async () => {
    const { org, id, key, kept: early, root } = await signedOrg();
    const restore = await root.backUp();
    await org.call("createTeam", { slug: "lost", name: "Lost" });
    const [last, lastNote] = [await witnessOf(org), await noteOf(org)];
    await restore();
    expect((await org.call("getLog", {})).refusal).toContain("restored from a backup");

    const reason = "The disk failed";
    const foreign = lastNote.replace(/\n\d+\n/, "\n999\n");
    await expect(restartLog(platform, { slug: org.slug, reason, lastCheckpoint: foreign })).rejects.toThrow(
      "not signed",
    );
    expect(await restartLog(platform, { slug: org.slug, reason })).toMatchObject({
      handed_over: true,
      last_size: last.checkpoint.size,
    });
    expect(await trailOf(org, "log.restarted")).toMatchObject([{ payload: { last_checkpoint: lastNote, reason } }]);
    const records = await exported(org, id);
    expect(await verify(records, key, { witness: early })).toMatchObject({ witnessed: true, restarts: 1 });
    expect(faultsIn(await verify(records, key, { witness: last }))).toEqual([["forked_log", null]]);
  });
});

describe("the self-check", () => {
  test("passes an honest organisation, and is then not due", async () => {
    const { org, kept } = await signedOrg();
    expect(await selfCheck(org)).toMatchObject({ events: kept.checkpoint.size, faults: [] });
    expect((await org.call("getLog", {})).self_check_due).toBe(false);
  });

  test.each(["put right", "started afresh"])("is due again when a log that failed it is %s", async (how) => {
    const { org, id, root } = await signedOrg();
    const leaves = await stack.admin`select * from log_leaves where org_id = ${org.tenant.orgId}`;
    if (how === "put right") await stack.admin`delete from log_leaves where org_id = ${org.tenant.orgId}`;
    else await root.rewrite(id, (events) => void (events[1]!.payload.message = "Other."));
    expect((await selfCheck(org)).faults).toHaveLength(1);
    if (how === "put right") await stack.admin`insert into log_leaves ${stack.admin(leaves)}`;
    else await restartLog(platform, { slug: org.slug, reason: "It was damaged" });
    expect(await org.call("getLog", {})).toMatchObject({ refusal: null, self_check_due: true });
    expect((await selfCheck(org)).faults).toEqual([]);
  });

  test("names each damaged run and records it, but tells no viewer which", async () => {
    const { org, id, root } = await signedOrg();
    const other = await endedRun(org);
    await sweep();
    await stack.admin`update event_payloads set canonical = '{}' where stream = ${id} and seq = 2`;
    await root.rewrite(other, (events) => void (events[1]!.payload.message = "Other."));
    expect((await selfCheck(org)).faults).toMatchObject([
      { code: "edited_payload", stream: id, seq: 2 },
      { code: "not_in_log", stream: other, seq: 2 },
    ]);
    expect(await trailOf(org, "log.check_failed")).toMatchObject([{ payload: { faults: 2 } }]);
    const viewer = await org.member({ role: "viewer", team_id: org.teamId });
    expect(JSON.stringify(await viewer.call("getLog", {}))).not.toContain(id);
  });

  test("notices a run that was deleted whole, and one that was kept from the signer", async () => {
    const { org, id } = await signedOrg();
    const { id: hidden } = await org.queue();
    await stack.admin`update streams set logged = true where id = ${hidden}`;
    await stack.admin.unsafe(`set local session_replication_role = replica;
      delete from events where stream = '${id}'; update log_leaves set seq = 99 where stream = '${id}' and seq = 1`);
    await org.call("createTeam", { slug: "new", name: "New" });
    const { faults } = await selfCheck(org);
    expect(faults.map(({ code }) => code)).toEqual(["incomplete", "not_in_log"]);
  });
});

// These two change the key of the whole install.
describe("the signing key", () => {
  const secrets = () =>
    readdirSync(join(platform.settings.dataDir, "keys")).filter((name) => name.startsWith("signing"));

  test("rotates, and evidence from before and after verifies with the key that an auditor has", async () => {
    const { org, id, key, kept } = await signedOrg();
    const before = await exported(org, id);
    await rotateSigningKey(platform, {});
    const { key: next, earlier_keys } = await org.call("getLog", {});
    expect([next === key, earlier_keys, secrets()]).toEqual([false, [key], ["signing-2.key"]]);
    const after = await exported(org, id);
    for (const [file, trusted] of [
      [before, key],
      [after, key],
      [after, next],
    ] as const)
      expect(await verify(file, trusted, { witness: kept })).toMatchObject({ witnessed: true, restarts: 0 });
    // One who has only the new key must choose to trust the old, which may have leaked.
    expect(faultsIn(await verify(before, next))).toEqual([["wrong_key", null]]);
  });

  test("stops the log when it is lost, and the new log's key is not trusted by the old one's holders", async () => {
    const { org, id, key, kept } = await signedOrg();
    for (const name of secrets()) rmSync(join(platform.settings.dataDir, "keys", name));
    ensureKeys(platform.settings.dataDir);
    expect((await problemOf(noteOf(org))).detail).toContain("lost");
    const restarted = await restartLog(platform, { slug: org.slug, reason: "The key was lost" });
    expect(restarted).toMatchObject({ handed_over: false, last_size: kept.checkpoint.size });
    const records = await exported(org, id);
    expect(faultsIn(await verify(records, key))).toEqual([["wrong_key", null]]);
    expect(await verify(records, restarted.key, { witness: kept })).toMatchObject({ witnessed: true, restarts: 1 });
  });
});

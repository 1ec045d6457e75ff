import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client, Log } from "@remit/contracts";
import { restartLog, rotateSigningKey } from "@remit/services";
import { expect, test } from "vitest";
import { exported, faultsIn, keyOf, noteOf, verify } from "../../web/test/support/evidence.ts";
import { signerFor } from "../../web/test/support/forge.ts";
import { endedRun, orgWithAgent } from "../../web/test/support/forgetting.ts";
import { startStack } from "../../web/test/support/stack.ts";
import { superuser } from "../../web/test/support/superuser.ts";
import { readWitness } from "../src/witness/kept.ts";
import { Watcher, type WatchOptions } from "../src/witness/watcher.ts";
import { folderWith } from "./support/command.ts";

const stack = await startStack();

/** A server that lies. */
const answering = (log: Log) => ({ client: { call: async () => log } as unknown as Client });

/** Each look is a new watcher, which has only its files. */
async function watched() {
  const org = await orgWithAgent(stack);
  const id = await endedRun(org);
  const file = join(folderWith(), "kept");
  const client = stack.clientFor(org.slug, org.headers);
  const look = (options: Partial<WatchOptions> = {}, whole = false) =>
    new Watcher({ client, file, keys: [], acceptRestart: false, ...options }).look(whole);
  await look();
  const root = superuser(stack, org);
  const rewrite = () => root.rewrite(id, (events) => void (events[1]!.payload.message = "Nothing happened."));
  const grow = (slug: string) => org.call("createTeam", { slug, name: slug });
  return { org, id, file, look, root, rewrite, grow };
}

test("an old event that was rewritten beneath an untouched tree is named when every hash is read again", async () => {
  const { id, look, rewrite } = await watched();
  await rewrite();
  await expect(look({}, true)).rejects.toMatchObject({
    code: "rewritten",
    message: expect.stringContaining(`Event 2 of the stream ${id}`),
  });
});

test("an event or a leaf that is gone is named, and so is a new event that is not the one that was signed", async () => {
  const { org, id, look, root, grow } = await watched();
  const restore = await root.backUp();
  for (const [table, named] of [
    ["events", `Event 2 of the stream ${id}`],
    ["log_leaves", "Position"],
  ]) {
    await stack.admin.unsafe(
      `set local session_replication_role = replica; delete from ${table} where stream = '${id}' and seq = 2`,
    );
    await expect(look({}, true)).rejects.toMatchObject({ code: "rewritten", message: expect.stringContaining(named!) });
    await restore();
  }
  await grow("later");
  await noteOf(org);
  await stack.admin`update events set hash = prev_hash where stream = ${org.tenant.orgId} and type = 'team.created'`;
  await expect(look()).rejects.toMatchObject({
    code: "rewritten",
    message: expect.stringContaining("latest checkpoint"),
  });
});

test("a server that keeps back the last leaves of its checkpoint is not waited for", async () => {
  const { org, look, grow } = await watched();
  await grow("later");
  await noteOf(org);
  const log = await org.call("getLog", {});
  const pages = [{ items: [] }];
  const client = { call: async (route: string) => (route === "getLog" ? log : pages.pop()) } as unknown as Client;
  await expect(look({ client })).rejects.toMatchObject({
    code: "rewritten",
    message: expect.stringContaining("is gone"),
  });
});

test("a rewrite that the key's holder signed is caught, with or without the leaves, and both checkpoints are kept", async () => {
  const { org, file, look, root, rewrite, grow } = await watched();
  const kept = readFileSync(file, "utf8");
  await rewrite();
  await root.replant();
  root.wipeSignersMemory();
  await grow("later");
  await expect(look()).rejects.toMatchObject({ code: "rewritten" });
  writeFileSync(`${file}.leaves`, "damaged");
  await expect(look()).rejects.toMatchObject({ code: "rewritten" });
  expect([file, `${file}.refused`].map((name) => readFileSync(name, "utf8"))).toEqual([kept, await noteOf(org)]);
});

test("a backup that was restored with the signer's memory is caught, even after the log has grown again", async () => {
  const { look, root, grow } = await watched();
  const restore = await root.backUp();
  await grow("lost");
  await look();
  await restore();
  root.wipeSignersMemory();
  await expect(look()).rejects.toMatchObject({ code: "rolled_back" });
  await Promise.all([grow("a1"), grow("a2")]);
  await expect(look()).rejects.toMatchObject({ code: "rewritten" });
});

test("a watcher's leaves link its checkpoint to an older file, unless they are damaged", async () => {
  const { org, id, file, look, grow } = await watched();
  const [records, key] = [await exported(org, id), await keyOf(org)];
  await grow("later");
  await look();
  const check = async () => verify(records, key, { witness: await readWitness(file) });
  expect((await check()).witnessed).toBe(true);
  writeFileSync(`${file}.leaves`, readFileSync(`${file}.leaves`).fill(0, 0, 32));
  expect(faultsIn(await check())).toEqual([["unlinked_checkpoint", null]]);
});

test("the watcher follows a rotation, and no key that it was not handed", async () => {
  const { org, file, look } = await watched();
  const [key, earlier] = [await keyOf(org), await org.call("getLog", {})];
  await expect(look({ keys: [signerFor(key.split("+")[0]!).key] })).rejects.toMatchObject({ code: "wrong_key" });
  const other = await stack.createOrg();
  await expect(look({ client: stack.clientFor(other.slug, other.headers) })).rejects.toMatchObject({
    code: "wrong_key",
  });
  await rotateSigningKey(stack.platform, {});
  const { key: next } = await look();
  expect(readFileSync(`${file}.key`, "utf8")).toBe(`${key}\n${next}\n`);
  const retired = { ...(await org.call("getLog", {})), checkpoint: earlier.checkpoint };
  await expect(look(answering(retired))).rejects.toMatchObject({ code: "rolled_back" });
  await expect(look(answering({ ...retired, checkpoint: null }))).rejects.toMatchObject({ code: "rolled_back" });
});

test("a new log stops the watcher until its auditor accepts it, and the old checkpoint is set aside", async () => {
  const { org, file, look } = await watched();
  const [kept, old] = [readFileSync(file, "utf8"), await org.call("getLog", {})];
  await restartLog(stack.platform, { slug: org.slug, reason: "A drill" });
  await expect(look()).rejects.toMatchObject({ code: "restarted" });
  expect(await look({ acceptRestart: true })).toMatchObject({ from: null, origin: expect.stringMatching(/\/2$/) });
  expect([readFileSync(`${file}.1`, "utf8"), existsSync(`${file}.1.leaves`)]).toEqual([kept, true]);
  const back = { ...answering(old), keys: [old.key], acceptRestart: true };
  await expect(look(back)).rejects.toMatchObject({ code: "rolled_back" });
  const foreign = await (await stack.createOrg()).call("getLog", {});
  await expect(look({ ...back, ...answering(foreign), keys: [foreign.key] })).rejects.toMatchObject({
    code: "wrong_key",
  });
});

test("the server's own alarms are passed on", async () => {
  const { org, look, root, grow } = await watched();
  const faults = [{ code: "edited_payload", message: "Edited.", stream: null, seq: null, line: null }];
  await stack.admin`update log_states set check_due_at = now() + interval '1 day',
    self_check = ${stack.admin.json({ at: new Date().toISOString(), events: 1, faults })} where org_id = ${org.tenant.orgId}`;
  await expect(look()).rejects.toMatchObject({ code: "self_check_failed" });
  const restore = await root.backUp();
  await grow("unseen");
  await noteOf(org);
  await restore();
  await expect(look()).rejects.toMatchObject({ code: "signer_refuses" });
});

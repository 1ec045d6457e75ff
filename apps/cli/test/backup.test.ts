import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { parseCheckpoint } from "@remit/core/log";
import { connections, copyOut } from "@remit/db";
import { digestLogs, operatorOf, signLogs } from "@remit/services";
import postgres from "postgres";
import { pack } from "tar-stream";
import { expect, onTestFinished, test } from "vitest";
import { openCredential } from "../../../packages/services/src/connections/credential.ts";
import { eventfulRun, keyOf, noteOf, recordsOf, verify } from "../../web/test/support/evidence.ts";
import { scene } from "../../web/test/support/scene.ts";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import { folderWith, remit, startRemit, writeFiles } from "./support/command.ts";
import { allRows, emptyInstall, openRestored } from "./support/restored.ts";

const stack = await startStack();
await stack.start("gateway");
const { REMIT_DATA_DIR = "", REDIS_URL = "" } = stack.env;
writeFiles(REMIT_DATA_DIR, { "roles/password": basename(stack.adminUrl) });
const original = { REMIT_DATA_DIR, REDIS_URL, DATABASE_URL: stack.adminUrl };

const KEPT = join(import.meta.dirname, "kept");

async function succeed(args: string[], env: Record<string, string>) {
  const { status, stdout, stderr } = await remit([...args, "--json"], { env });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** The whole ledger verifies under the key and the checkpoint from before, the diff and the secret can be read, and search finds the run. */
async function expectWhole(
  target: Awaited<ReturnType<typeof emptyInstall>>,
  before: { slug: string; run_id: string; key: string; checkpoint: string },
) {
  const { platform, call } = await openRestored(target, before.slug);
  await signLogs(platform, { stoppedToo: true });
  const checkpoint = parseCheckpoint(before.checkpoint)!;
  const records = await recordsOf(call("exportEvidence", { witness_size: checkpoint.size }));
  const result = await verify(records, before.key, { witness: { checkpoint } });
  expect(result).toMatchObject({ faults: [], calls: { total: 6 }, artifacts: { checked: 3 } });
  expect(await new Response(await call("getRunDiff", { run_id: before.run_id })).text()).toContain("+one");
  await digestLogs(platform);
  expect((await call("searchRuns", { tool: "Bash" })).items.map(({ run }) => run.id)).toContain(before.run_id);

  const { tenant } = await operatorOf(platform, before.slug);
  const { secret } = await platform.database.withTenant(tenant, async (db) =>
    openCredential({ db, platform }, (await db.select().from(connections))[0]!),
  );
  expect(secret).toMatch(/^model[0-9a-f]{32}$/);
  return call;
}

test("a restore has every row, file and key, its ledger verifies, and it starts no run a second time", async () => {
  const other = await scene(stack);
  await other.org.call("cancelRun", { run_id: other.run_id });
  const { org, id } = await eventfulRun(stack);
  const queued = await org.queue();
  const before = { slug: org.slug, run_id: id, key: await keyOf(org), checkpoint: await noteOf(org) };
  await digestLogs(stack.platform);
  const rows = await allRows(stack.adminUrl);
  expect(rows["public.search_calls"]).not.toEqual([]);
  const file = join(folderWith(), "remit backup.tgz");
  const written = await succeed(["backup", file], original);
  expect(written).toMatchObject({ organisations: 2, missing_files: 0, root_key: "file" });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await org.queue({ task: "After the backup." });

  const target = await emptyInstall();
  const restored = await succeed(["restore", file], target.env);
  expect(restored).toMatchObject({ organisations: 2, files: written.files, cancelled_runs: 2 });
  const after = await allRows(target.adminUrl);
  const changed = ["public.runs", "public.streams"];
  for (const table of Object.keys(rows).filter((name) => !changed.includes(name))) {
    expect(after[table], table).toEqual(expect.arrayContaining(rows[table]!));
  }
  expect(after["public.runs"]).toHaveLength(rows["public.runs"]!.length);

  const call = await expectWhole(target, before);
  expect((await call("getRun", { run_id: queued.id })).status).toBe("cancelled");
});

test.each(readdirSync(KEPT).filter((name) => name.endsWith(".tgz")))(
  "%s, from an earlier version, opens whole",
  async (name) => {
    const facts = JSON.parse(readFileSync(join(KEPT, name.replace(".tgz", ".json")), "utf8"));
    const target = await emptyInstall();
    await succeed(["restore", join(KEPT, name)], target.env);
    const rows = await allRows(target.adminUrl);
    for (const [table, count] of Object.entries<number>(facts.rows))
      expect(rows[table]!.length, table).toBeGreaterThanOrEqual(count);
    const call = await expectWhole(target, facts);
    expect((await call("rerun", { run_id: facts.run_id })).status).toBe("queued");
  },
);

const sample = () => readFileSync(join(KEPT, "format-7.tgz"));

async function archiveOf(members: Record<string, string>) {
  const archive = pack();
  for (const [name, content] of Object.entries(members)) archive.entry({ name }, content);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

test("what is not a whole backup is refused with its cause, and leaves a folder that can still be restored into", async () => {
  const manifest = { format: 1, created_at: new Date().toISOString(), migrations: 21, organisations: 0, tables: [] };
  const flipped = Buffer.from(sample());
  flipped[flipped.length - 6]! ^= 1;
  const cases: [Buffer, string][] = [
    [Buffer.alloc(0), "not a whole backup"],
    [sample().subarray(0, -100), "not a whole backup"],
    [flipped, "not a whole backup"],
    [gunzipSync(sample()), "is not gzipped"],
    [
      await archiveOf({ "manifest.json": JSON.stringify(manifest), "keys/../../outside": "" }),
      'holds "keys/../../outside"',
    ],
    [await archiveOf({ "manifest.json": JSON.stringify({ format: 2 }) }), "newer Remit"],
    [await archiveOf({ "manifest.json": JSON.stringify({ ...manifest, migrations: 9999 }) }), "newer Remit"],
  ];
  const [{ env }, file] = [await emptyInstall(), join(folderWith(), "backup")];
  for (const [content, cause] of cases) {
    writeFileSync(file, content);
    expect(await remit(["restore", file], { env })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(["keys", "restoring"].filter((name) => existsSync(join(env.REMIT_DATA_DIR, name)))).toEqual([]);
  }
});

test("a restore never goes into a folder or a database that is in use, and a backup replaces no file", async () => {
  const org = await stack.createOrg();
  const file = join(KEPT, "format-7.tgz");
  const failure = async (args: string[], env: Record<string, string>) => (await remit(args, { env })).stderr;
  expect(await failure(["restore", file], original)).toContain("already holds a Remit");
  expect(await failure(["restore", file], { ...original, REMIT_DATA_DIR: folderWith() })).toContain("It is not empty");
  expect(await failure(["backup", file], original)).toContain("exists");
  expect(await failure(["backup", "-"], { REMIT_DATA_DIR: folderWith() })).toContain("There is no Remit in");
  expect((await org.call("getViewer", {})).organisation.slug).toBe(org.slug);
});

test("a stopped Remit is backed up as it is, and not at all without its database or its files", async () => {
  const target = await emptyInstall();
  await succeed(["restore", join(KEPT, "format-7.tgz")], target.env);
  const { REMIT_DATA_DIR: dataDir } = target.env;
  const backUp = (env: Record<string, string>) => remit(["backup", join(folderWith(), "remit.tgz")], { env });
  const failure = (cause: string) => ({ status: 1, stderr: expect.stringContaining(cause) });
  expect(await backUp({ REMIT_DATA_DIR: dataDir })).toMatchObject(failure("Set DATABASE_URL"));
  expect(existsSync(join(dataDir, "postgres"))).toBe(false);
  expect(await backUp({ ...target.env, DATABASE_URL: stack.adminUrl })).toMatchObject(failure("does not open"));

  // As the version before would have left it. Migrating it now would fail, since its last change is already there.
  const admin = postgres(target.adminUrl);
  await admin`delete from drizzle.__drizzle_migrations where id = (select max(id) from drizzle.__drizzle_migrations)`;
  const count = async () => (await admin`select from drizzle.__drizzle_migrations`).length;
  const before = await count();
  expect((await backUp(target.env)).status).toBe(0);
  expect(await count().finally(() => admin.end())).toBe(before);

  rmSync(join(dataDir, "blobs"), { recursive: true });
  expect(await backUp(target.env)).toMatchObject(failure("none of the files"));
});

test("a backup that is stopped or killed leaves no rows behind, and one whose disk is full ends", async () => {
  await stack.createOrg();
  const admin = postgres(stack.adminUrl);
  onTestFinished(() => admin.end());
  const folder = folderWith();
  const waiting = () => admin`select from pg_locks where not granted and relation = 'runs'::regclass`;
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    await admin.begin(async (sql) => {
      await sql`lock table runs`;
      const earlier = (await waiting()).length;
      const { child, done } = startRemit(["backup", join(folder, signal)], { env: original });
      await eventually(async () => expect((await waiting()).length).toBeGreaterThan(earlier));
      child.kill(signal);
      expect((await done).status).not.toBe(0);
    });
  }
  expect(readdirSync(folder)).toEqual(["SIGKILL.part"]);
  expect(readdirSync(REMIT_DATA_DIR).filter((name) => name.startsWith("backup"))).toEqual([]);
  expect((await remit(["backup", join(folder, "SIGKILL")], { env: original })).stderr).toContain("remove it");

  await admin`create table large as select repeat('x', 1000) from generate_series(1, 5000)`;
  await admin`grant select on large to public`;
  onTestFinished(() => admin`drop table large`.then(() => {}));
  const full = async (table: string) =>
    new Writable({ write: (_chunk, _, done) => done(table === "public.large" ? new Error("No room.") : null) });
  await expect(copyOut({ url: stack.adminUrl }, full)).rejects.toThrow("No room.");
});

test("Remit does not start on a restore that was cut short", async () => {
  const { env } = await emptyInstall();
  mkdirSync(join(env.REMIT_DATA_DIR, "restoring"), { recursive: true });
  expect((await remit(["admin", "orgs"], { env })).stderr).toContain("was cut short");
});

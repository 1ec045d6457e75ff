import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hasPayload } from "@remit/contracts";
import { linesOf, verifyEvidence } from "@remit/core/evidence";
import { type Script, steps } from "@remit/testkit";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { findPostgres } from "../../cli/src/local/postgres-programs.ts";
import { erase, faultsOf, namesIn } from "../../web/test/support/forgetting.ts";
import { eventually, type Org, problemOf, resources, startStack, yaml } from "../../web/test/support/stack.ts";
import { bash, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);
const { dataDir } = stack.platform.settings;

async function redisText() {
  const redis = new Redis(stack.env.REDIS_URL);
  const readers: Record<string, (key: string) => Promise<unknown>> = {
    string: (key) => redis.get(key),
    hash: (key) => redis.hgetall(key),
    list: (key) => redis.lrange(key, 0, -1),
    set: (key) => redis.smembers(key),
    zset: (key) => redis.call("zrange", key, 0, -1),
    stream: (key) => redis.xrange(key, "-", "+"),
  };
  const values = (await redis.keys("*")).map(async (key) => [key, await readers[await redis.type(key)]?.(key)]);
  return JSON.stringify(await Promise.all(values).finally(() => redis.disconnect()));
}

async function stores() {
  const files = readdirSync(dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return {
    database: execFileSync(join(findPostgres(null), "pg_dump"), [stack.adminUrl], {
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    }),
    redis: await redisText(),
    files: files.map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), "latin1")).join(),
    logs: stack.servers.map((server) => server.log()).join(),
  };
}

/** A search cannot see into ciphertext, so this names the columns in which the run has any. */
async function sealedColumns(run_id: string) {
  const columns = await stack.admin`
    select table_name, column_name from information_schema.columns
    where column_name like 'sealed%' and data_type = 'bytea'
      and table_name in (select table_name from information_schema.columns where column_name = 'run_id')`;
  const filled = [];
  for (const { table_name: table, column_name: column } of columns) {
    const rows =
      await stack.admin`select from ${stack.admin(table)} where run_id = ${run_id} and ${stack.admin(column)} is not null`;
    if (rows.length > 0) filled.push(`${table}.${column}`);
  }
  return filled;
}

const textOf = async (stream: Promise<ReadableStream>) => new Response(await stream).text();
const replayed = async (org: Org) => (await org.call("replayPolicy", { source: yaml(resources()[1]) })).calls;

test("no word of an erased run is left in any store, and every reader still answers", async () => {
  const marker = `zq${randomBytes(5).toString("hex")}`;
  const places = "task said input output denied asked note refusal released name content closing".split(" ");
  const at = (place: string) => `${marker}${place}`;
  const script = steps([
    {
      text: at("said"),
      ...bash(
        `echo ${at("input")} > new.txt; cat README.md; printf 'a\\0b'; echo ${at("content")} > /output/${at("name")}`,
        `rm ${at("denied")}`,
      ),
    },
    bash(`mkdir ${at("asked")}`),
    bash(`tee ${at("asked")}`),
    bash(
      `printf 'AKIA%s' ${randomBytes(8)
        .toString("hex")
        .toUpperCase()
        .replace(/[0189]/g, "Q")} > ${at("name")}.env`,
    ),
    { text: `${at("closing")} \0` },
  ]);
  const { org, id } = await startRun(stack, script, {
    files: { "README.md": `${at("output")}\n` },
    run: { task: `Look into ${at("task")}.` },
  });
  const [first] = await org.pending(id);
  const grant = { patterns: [`mkdir ${at("asked")}`], uses: 1 };
  await org.call("approve", { approval_id: first!.id, note: at("note"), grant });
  const [second] = await org.pending(id);
  await org.call("deny", { approval_id: second!.id }, { reason: at("refusal") });
  expect((await org.finished(id)).artifacts.map(({ kind }) => kind).sort()).toEqual(["diff", "file", "log"]);
  await org.call("releaseArtifact", { run_id: id, kind: "diff", reason: at("released") });

  const before = await stores();
  expect(places.filter((place) => !(before.database + before.files).includes(at(place)))).toEqual([]);
  expect([await sealedColumns(id), namesIn(stack, org, "sources").length]).toEqual([["run_tasks.sealed"], 1]);
  expect(await replayed(org)).toBe(5);
  const { items: events } = await org.call("listRunEvents", { run_id: id, limit: 1000 });
  const { usage } = await org.run(id);

  expect(await textOf(org.call("getRunReport", { run_id: id }))).toContain("Added <code>new.txt</code>");

  await erase(org, id);

  for (const [name, text] of Object.entries(await stores())) {
    const found = [marker, Buffer.from(marker).toString("hex")].flatMap(
      (form) => text.match(`.{0,200}${form}.*`) ?? [],
    );
    expect(found, name).toEqual([]);
  }
  // Git compresses what it holds, so these are counted.
  expect([await sealedColumns(id), namesIn(stack, org, "blobs"), namesIn(stack, org, "sources")]).toEqual([[], [], []]);

  // Such a digest has no salt, so it would confirm a guess.
  expect(await stack.admin`select distinct body_digest, prompt_digest from exchanges where run_id = ${id}`).toEqual([
    { body_digest: Buffer.of(), prompt_digest: Buffer.of() },
  ]);

  const { items: after } = await org.call("listRunEvents", { run_id: id, limit: 1000 });
  expect(after).toEqual(events.map((event) => (event.seq === 1 ? event : { ...event, salt: null, payload: null })));
  expect(await faultsOf(org, id)).toEqual([null, null]);
  expect(await org.run(id)).toMatchObject({ status: "completed", task: "[erased]", artifacts: [], usage });
  expect((await textOf(org.call("streamRunEvents", { run_id: id }))).match(/^id: /gm)).toHaveLength(events.length);
  expect((await org.call("listApprovals", { run_id: id, status: "all" })).items).toMatchObject([
    { erased: true, status: "denied", input: null, votes: [{ approve: false }] },
    { erased: true, status: "approved", input: null, votes: [{ approve: true, note: null }] },
  ]);
  for (const download of ["getRunDiff", "getRunLog"] as const)
    expect((await problemOf(org.call(download, { run_id: id }))).code).toBe("erased");
  expect(await replayed(org)).toBe(0);
  await org.call("suggestRules", { name: "test" });
  const emptied = (await org.call("searchTrail", {})).items.filter(({ event }) => !hasPayload(event));
  expect(emptied.map(({ summary }) => summary)).toEqual(Array(3).fill(expect.stringContaining("was erased in event")));
  expect(await textOf(org.call("exportTrailCsv", {}))).toContain(emptied[0]!.summary);
  expect(await textOf(org.call("exportTrailLines", {}))).toContain('"payload":null');

  expect(await org.call("verifyRun", { run_id: id })).toMatchObject({
    ok: true,
    runs: { erased: 1 },
    calls: { total: 5, checked: 0, not_replayable: 5 },
  });
  const { key } = await org.call("getLog", {});
  for (const file of [await org.call("exportRun", { run_id: id }), await org.call("exportEvidence", {})])
    expect(await verifyEvidence(linesOf(file), { keys: [key] })).toMatchObject({ faults: [], runs: { erased: 1 } });
  expect(await textOf(org.call("getRunReport", { run_id: id }))).toMatch(/content was erased.*An owner asked/s);
  expect((await org.call("listEvents", {})).items.filter(({ stream }) => stream === id)).toMatchObject(after);
});

test("a worker expires a run, and a later follow-up is told nothing of it", async () => {
  const told: string[] = [];
  const script: Script = (turn) => (told.push(turn.task), { text: "Done." });
  const { org, id } = await startRun(stack, script, { run: { task: "A private matter." } });
  const follow = async (run_id: string, message: string) =>
    org.finished((await org.call("continueRun", { run_id, message })).id);
  await org.finished(id);
  const next = await follow(id, "Second.");
  expect(told.at(-1)).toContain("A private matter.");

  await stack.admin`update runs set finished_at = now() - interval '2 days' where id = ${id}`;
  await org.call("setRetention", { days: 1, confirm: org.slug });
  await eventually(async () => expect((await org.run(id)).erased?.cause).toBe("retention"));
  expect((await follow(next.id, "Third.")).status).toBe("completed");
  expect(told.at(-1)).toMatch(/have been erased.*Second\..*Third\./s);
  expect(told.at(-1)).not.toContain("A private matter.");
});

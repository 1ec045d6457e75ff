import { randomUUID } from "node:crypto";
import type { LedgerEvent } from "@remit/contracts";
import { createRedactor, verifyChain } from "@remit/core";
import { describe, expect, test } from "vitest";
import { appendEvents, appending, openDatabase, type Tenant } from "../src/index.ts";
import { createTestDatabase } from "./support.ts";

const { admin, app, appUrl, database, createTenant } = await createTestDatabase();
const tenant = await createTenant();

const event = (payload: object, type = "test.event") => ({
  type,
  actor: { kind: "token", id: "one", on_behalf_of: 'é "two"' } as const,
  payload: createRedactor().json(payload),
});
const append = (as: Tenant, stream: string, ...events: ReturnType<typeof event>[]) =>
  database.withTenant(as, (db) => appendEvents(db, stream, events));

async function read(stream: string, org = tenant.orgId) {
  const rows = await admin`
    select v, org_id as org, stream, seq, at, type, actor, encode(payload_hash, 'hex') as payload_hash,
      encode(prev_hash, 'hex') as prev_hash, encode(hash, 'hex') as hash, encode(salt, 'hex') as salt, canonical
    from events join event_payloads using (org_id, stream, seq) where org_id = ${org} and stream = ${stream} order by seq`;
  return rows.map(
    ({ canonical, at, ...row }) => ({ ...row, at: at.toISOString(), payload: JSON.parse(canonical) }) as LedgerEvent,
  );
}

test("32 writers at once leave no gap, though some roll back", async () => {
  const stream = randomUUID();
  const pools = await Promise.all(Array.from({ length: 32 }, () => openDatabase(appUrl)));
  const committed: string[] = [];
  await Promise.all(
    pools.map(async (pool, writer) => {
      for (let turn = 0; turn < 10; turn++) {
        const name = `${writer}/${turn}`;
        const rollsBack = (writer + turn) % 5 === 0;
        const written = pool.withTenant(tenant, async (db) => {
          await appendEvents(db, stream, [event({ name })]);
          if (rollsBack) throw new Error("Rolled back.");
        });
        if (rollsBack) await expect(written).rejects.toThrow("Rolled back.");
        else await written.then(() => committed.push(name));
      }
      await pool.close();
    }),
  );

  const events = await read(stream);
  expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: 256 }, (_item, index) => index + 1));
  expect(events.map(({ payload }) => (payload as { name: string }).name).sort()).toEqual(committed.sort());
  expect(events.map(({ at }) => at)).toEqual(events.map(({ at }) => at).sort());
  expect(verifyChain(events)).toBeNull();
});

test("the database's hashes agree with the offline verifier's, whatever a payload holds", async () => {
  const stream = randomUUID();
  const awkward = {
    "\u20ac": ["\0", "\ud800", "😀", "\\u0000", "'; --", "\u2028\n\x7f"],
    n: [1e21, 0.1, -0],
    nested: { b: null, a: true },
  };
  expect(await append(tenant, stream, event(awkward), event(awkward))).toBe(2);
  const events = await read(stream);
  expect(verifyChain(events)).toBeNull();
  expect(events[0]!.payload_hash).not.toBe(events[1]!.payload_hash);

  await admin`update event_payloads set canonical = '{}' where stream = ${stream} and seq = 2`;
  expect(verifyChain(await read(stream))).toEqual({ seq: 2, fault: "wrong_payload" });
});

test("nothing follows a run's last event", async () => {
  const stream = randomUUID();
  await append(tenant, stream, event({}, "run.finished"));
  await expect(append(tenant, stream, event({}))).rejects.toThrow("sealed");
});

test("a tenant that names another's stream writes only to a stream of its own", async () => {
  const [stream, other] = [randomUUID(), await createTenant()];
  await append(tenant, stream, event({ ours: true }));
  expect(await append(other, stream, event({}, "run.finished"))).toBe(1);
  expect(await append(tenant, stream, event({ ours: true }))).toBe(2);
  expect((await read(stream)).map(({ payload }) => payload)).toEqual([{ ours: true }, { ours: true }]);
  await expect(app`select append_events(${stream}, '[]')`).rejects.toThrow("row-level security");
});

const asApp = (statement: string) => database.withTenant(tenant, async (db) => db.execute(statement));
const LEDGER = ["events", "event_payloads", "streams"];

test.each([
  ...LEDGER,
  "run_specs",
  "run_tasks",
  "agent_versions",
  "policy_versions",
  "usage",
  "votes",
  "voided_votes",
  "artifacts",
  "artifact_releases",
  "log_leaves",
  "log_keys",
  "checkpoints",
  "erasures",
  "erased_copies",
])("the app role can read %s, and cannot change, delete or empty it", async (table) => {
  await asApp(`select from ${table}`);
  const [{ columns }] = await admin`select has_any_column_privilege('remit_tenants', ${table}, 'update') as columns`;
  expect(columns).toBe(false);
  for (const statement of [
    `update ${table} set org_id = org_id`,
    `delete from ${table}`,
    `truncate ${table} cascade`,
  ]) {
    await expect(asApp(statement)).rejects.toThrow("permission denied");
  }
  await expect(asApp(`alter table ${table} disable row level security`)).rejects.toThrow("must be owner");
});

test.each(LEDGER)("the app role cannot insert into %s but through the chain", async (table) => {
  await expect(asApp(`insert into ${table} select * from ${table}`)).rejects.toThrow("permission denied");
});

test("the app role can wrap a data key again, and cannot renumber or delete one", async () => {
  await asApp("update data_keys set wrapped = wrapped, root_key_id = root_key_id");
  for (const statement of ["update data_keys set version = 2", "delete from data_keys", "truncate data_keys"])
    await expect(asApp(statement)).rejects.toThrow("permission denied");
});

describe("appends that arrive together", () => {
  const alone = (stream: string, one: ReturnType<typeof event>, as: Tenant = tenant) =>
    database.withTenant(as, async (db) => db.later(appending(stream, [one])));
  async function openStreams(count: number) {
    const streams = Array.from({ length: count }, () => randomUUID());
    await Promise.all(streams.map((stream) => alone(stream, event({ first: true }))));
    return streams;
  }

  test("share commits, and every stream is whole", async () => {
    const streams = await openStreams(8);
    const writers = Array.from({ length: 32 }, (_item, writer) => streams[writer % 8]!);
    await Promise.all(
      writers.map(async (stream, writer) => {
        for (let turn = 0; turn < 10; turn++) await alone(stream, event({ writer, turn }));
      }),
    );
    for (const stream of streams) {
      const events = await read(stream);
      expect(new Set(events.map(({ payload }) => JSON.stringify(payload))).size).toBe(41);
      expect(verifyChain(events)).toBeNull();
    }
    const commits = await admin`select distinct xmin::text from events where stream = any(${streams})`;
    expect(commits.length).toBeLessThan(200);
  });

  test("fail one by one, so that a faulty one costs the others nothing", async () => {
    const [sealed, ending, open] = (await openStreams(3)) as [string, string, string];
    await alone(sealed, event({}, "run.finished"));
    const ended = await Promise.allSettled([
      alone(sealed, event({})),
      alone(ending, event({}, "run.finished")),
      alone(ending, event({})),
      alone(open, event({})),
    ]);
    expect(ended.map(({ status }) => status)).toEqual(["rejected", "fulfilled", "rejected", "fulfilled"]);
    for (const stream of [sealed, ending, open]) expect(await read(stream)).toHaveLength(2);
  });

  test("do not wait for a stream that one of them must wait for", async () => {
    const [locked, free] = (await openStreams(2)) as [string, string];
    let waiting: Promise<void> | undefined;
    await database.withTenant(tenant, async (db) => {
      await appendEvents(db, locked, [event({ holder: true })]);
      waiting = alone(locked, event({ waiter: true }));
      await alone(free, event({}));
      expect([(await read(locked)).length, (await read(free)).length]).toEqual([1, 2]);
    });
    await waiting;
    expect((await read(locked)).slice(1).map(({ payload }) => payload)).toEqual([{ holder: true }, { waiter: true }]);
  });

  test("reach no other tenant's stream", async () => {
    const [[stream], other] = [(await openStreams(1)) as [string], await createTenant()];
    await Promise.all([alone(stream, event({ whose: "ours" })), alone(stream, event({ whose: "theirs" }), other)]);
    expect((await read(stream)).map(({ payload }) => payload)).toEqual([{ first: true }, { whose: "ours" }]);
    expect(await read(stream, other.orgId)).toHaveLength(1);
  });
});

import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { inserting, prepare, presuming, teams, updating, wasPresumedWrongly } from "../src/index.ts";
import { createTestDatabase } from "./support.ts";

const { admin, database, createTenant } = await createTestDatabase();
const [ours, theirs] = [await createTenant(), await createTenant()];

const [insertTeam, changeTeam] = [inserting(teams), updating(teams, "id")];
const newTeam = (id = randomUUID()) => ({ id, slug: id, name: "First" });
const nameOf = async (id: string) => (await admin`select name from teams where id = ${id}`)[0]?.name;
const teamWithId = prepare<{ id: string }>()((db, slot) =>
  db
    .select()
    .from(teams)
    .where(eq(teams.id, slot("id"))),
);
const presume = prepare<{ holds: boolean | null }>()((_db, slot) => sql`select ${presuming(slot("holds"))}`);

test("a prepared statement gives what Drizzle gives, and only to its tenant", async () => {
  const statement = teamWithId({ id: ours.teamId });
  const usual = await database.withTenant(ours, async (db) => db.select().from(teams));
  expect(usual).toMatchObject([{ createdAt: expect.any(Date) }]);
  expect(await database.withTenant(ours, (db) => db.run(statement))).toEqual(usual);
  expect(await database.atOnce(ours, statement, statement)).toEqual([usual, usual]);
  expect(await database.atOnce(theirs, statement)).toEqual([[]]);
  expect(await database.withTenant(theirs, (db) => db.run(statement))).toEqual([]);
});

test("what is left for later comes before the next query, in order, and commits with the rest", async () => {
  const team = newTeam();
  await database.withTenant(ours, async (db) => {
    db.later(insertTeam(team));
    db.later(changeTeam({ id: team.id, name: "Second", slug: undefined }));
    expect(await db.run(teamWithId(team))).toMatchObject([{ name: "Second", slug: team.slug }]);
    expect(await nameOf(team.id)).toBeUndefined();
    db.later(() => changeTeam({ id: team.id, name: "Third" }));
  });
  expect(await nameOf(team.id)).toBe("Third");
  expect(await nameOf(ours.teamId)).toBe("Default");
});

test.each([false, true])("a transaction that fails leaves nothing, when having asked something is %s", async (asks) => {
  const attempt = async (last: Parameters<typeof database.withTenant>[1]) => {
    const team = newTeam();
    const error = await database
      .withTenant(ours, async (db) => {
        db.later(insertTeam(team));
        if (asks) await db.select().from(teams);
        await last(db);
      })
      .catch((thrown: unknown) => thrown);
    return { error, stale: wasPresumedWrongly(error), kept: (await nameOf(team.id)) !== undefined };
  };
  expect(await attempt(async (db) => db.later(presume({ holds: true })))).toEqual({ stale: false, kept: true });
  for (const holds of [false, null])
    expect(await attempt(async (db) => db.later(presume({ holds })))).toMatchObject({ stale: true, kept: false });
  expect(await attempt(() => Promise.reject(new Error("No.")))).toMatchObject({
    error: { message: "No." },
    kept: false,
  });
  expect(await attempt(async (db) => db.later(insertTeam({ ...newTeam(), orgId: theirs.orgId })))).toMatchObject({
    error: { name: "DatabaseError", message: expect.stringContaining("row-level security") },
    stale: false,
    kept: false,
  });
  const swallowed = await attempt((db) => db.execute(sql`select 1 / 0`).catch(() => {}));
  expect(swallowed).toMatchObject({ error: { code: "22012" }, kept: false });
});

test("nothing can be left for later once the transaction has ended", async () => {
  const { leaked } = await database.withTenant(ours, async (db) => ({ leaked: db }));
  expect(() => leaked.later(insertTeam(newTeam()))).toThrow("after its transaction");
  await expect(leaked.run(teamWithId({ id: ours.teamId }))).rejects.toThrow("after its transaction");
});

test("a transaction whose connection is cut fails, and does not go on without its tenant", async () => {
  const [before, after] = [newTeam(), newTeam()];
  const cut = database.withTenant(ours, async (db) => {
    db.later(insertTeam(before));
    const [row] = await db.execute(sql`select pg_backend_pid() as pid`);
    await admin`select pg_terminate_backend(${Number(row?.pid)}, 10000)`;
    db.later(insertTeam(after));
  });
  await expect(cut).rejects.toMatchObject({ unreachable: true });
  expect([await nameOf(before.id), await nameOf(after.id)]).toEqual([undefined, undefined]);
  const reads = Array.from({ length: 20 }, () => database.atOnce(ours, teamWithId({ id: ours.teamId })));
  expect((await Promise.all(reads)).flat(2)).toHaveLength(20);
});

describe("whole transactions that arrive together", () => {
  const tenants = Array.from({ length: 20 }, (_item, at) => (at % 2 ? ours : theirs));
  const allTeams = prepare()((db) => db.select({ orgId: teams.orgId }).from(teams));

  test("share a commit, and each writes and sees only its own tenant's rows", async () => {
    const added = tenants.map(() => newTeam());
    const seen = await Promise.all(tenants.map((as, at) => database.atOnce(as, insertTeam(added[at]!), allTeams({}))));
    for (const [at, { orgId }] of tenants.entries()) {
      expect(new Set(seen[at]![1].map((row) => row.orgId))).toEqual(new Set([orgId]));
      expect(await admin`select from teams where id = ${added[at]!.id} and org_id = ${orgId}`).toHaveLength(1);
    }
    const commits = await admin`select distinct xmin::text from teams where id = any(${added.map(({ id }) => id)})`;
    expect(commits.length).toBeLessThan(6);
  });

  test("lose nothing to one of them that fails, or that must wait for a lock", async () => {
    const [added, locked] = [tenants.map(() => newTeam()), newTeam()];
    await database.atOnce(ours, insertTeam(locked));
    const { waiting } = await database.withTenant(ours, async (db) => {
      await db.run(changeTeam({ id: locked.id, name: "Held" }));
      const sent = tenants.map((as, at) => database.atOnce(as, insertTeam(added[at]!), presume({ holds: at !== 10 })));
      const blocked = database.atOnce(ours, changeTeam({ id: locked.id, name: "Waited" }));
      const ended = await Promise.allSettled(sent);
      expect(ended.flatMap(({ status }, at) => (status === "rejected" ? at : []))).toEqual([10]);
      const reads = [1, 2, 3, 4].map(() => database.atOnce(theirs, allTeams({})));
      const alsoBlocked = database.atOnce(ours, changeTeam({ id: locked.id, name: "Waited" }));
      await Promise.all(reads);
      return { waiting: Promise.all([blocked, alsoBlocked]) };
    });
    await waiting;
    expect(await nameOf(locked.id)).toBe("Waited");
    expect(await admin`select from teams where id = any(${added.map(({ id }) => id)})`).toHaveLength(19);
  });
});

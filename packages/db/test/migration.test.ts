import { hash, randomBytes, randomUUID } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { provisionDatabase } from "../src/index.ts";

/** A database as the first so many migrations left it. */
async function databaseAfter(count: number) {
  const migrations = mkdtempSync(join(tmpdir(), "remit-migrations-"));
  cpSync(join(import.meta.dirname, "../../../drizzle"), migrations, { recursive: true });
  const journalFile = join(migrations, "meta/_journal.json");
  const journal = JSON.parse(readFileSync(journalFile, "utf8"));
  writeFileSync(journalFile, JSON.stringify({ ...journal, entries: journal.entries.slice(0, count) }));
  const name = `test_${randomBytes(6).toString("hex")}`;
  const options = { adminUrl: process.env.REMIT_TEST_DATABASE_URL!, password: name, name };
  await provisionDatabase({ ...options, migrations });
  const sql = postgres(Object.assign(new URL(options.adminUrl), { pathname: `/${name}` }).href, {
    max: 1,
    prepare: false,
  });
  onTestFinished(() => sql.end().then(() => rmSync(migrations, { recursive: true })));
  return { sql, upgrade: () => provisionDatabase(options) };
}

test("format 1 opens whole, and each organisation's past usage counts towards its months", async () => {
  const { sql, upgrade } = await databaseAfter(2);
  const orgs = [randomUUID(), randomUUID()].sort();
  for (const [index, id] of orgs.entries()) {
    // One id serves for every row of an organisation.
    await sql.unsafe(`
      set app.org_id = '${id}';
      insert into auth."user" (id, name, email) values ('${id}', 'Owner', '${id}@example.com');
      insert into organisations (id, slug, name) values ('${id}', '${id}', 'Example');
      insert into teams (id, slug, name) values ('${id}', 'default', 'Default');
      insert into members (id, user_id, name, email) values ('${id}', '${id}', 'Owner', 'owner@example.com');
      insert into repositories (id, team_id, name) values ('${id}', '${id}', 'shop');
      insert into connections (id, team_id, name, type, base_url, sealed, header_names, models)
        values ('${id}', '${id}', 'model', 'anthropic', 'https://models.example.com', '', '[]', '{}');
      insert into agents (id, team_id, name, version) values ('${id}', '${id}', 'fixer', 1);
      insert into agent_versions (agent_id, version, document) values ('${id}', 1, '{}');
      insert into runs (id, team_id, agent_id, agent_version, model, repository_id, tier, autonomous, budget, started_by, status)
        values ('${id}', '${id}', '${id}', 1, 'm', '${id}', 'trusted', false, '{}', '${id}', 'completed');
      insert into usage (run_id, exchange_id, team_id, initiator_id, agent_id, repository_id, connection_id, model, cost_nano_usd, created_at)
        select '${id}', gen_random_uuid(), '${id}', '${id}', '${id}', '${id}', '${id}', 'm', ${index + 1}, at::timestamptz
        from unnest(array['2026-01-01T00:00Z', '2026-01-31T23:59Z', '2026-02-01T00:00Z']) as at`);
  }
  const rows = () =>
    Promise.all(
      ["runs", "agents", "usage"].map(async (table) => [
        ...(await sql`select * from ${sql(table)} order by org_id, created_at`),
      ]),
    );
  const before = await rows();

  await upgrade();
  expect(await rows()).toMatchObject(before);
  const months = await sql`select org_id, month::text, cost_nano_usd::int from monthly_spend order by 1, 2`.values();
  expect([...months]).toEqual([
    [orgs[0], "2026-01-01", 2],
    [orgs[0], "2026-02-01", 1],
    [orgs[1], "2026-01-01", 4],
    [orgs[1], "2026-02-01", 2],
  ]);
});

test("format 2 opens whole: sessions live on under a hash, and each resource is owned by who first saved it", async () => {
  const { sql, upgrade } = await databaseAfter(4);
  const [id, later, token] = [randomUUID(), randomUUID(), randomBytes(16).toString("hex")];
  const event = (type: string, actor: object) => ({
    type,
    actor: JSON.stringify(actor),
    salt: "00",
    payload: JSON.stringify({ id }),
  });
  const events = [
    event("connection.saved", { kind: "token", id: randomUUID(), on_behalf_of: id }),
    event("connection.saved", { kind: "member", id: later }),
    event("member.signed_in", { kind: "member", id }),
  ];
  await sql.unsafe(`
    set app.org_id = '${id}';
    insert into auth."user" (id, name, email) values ('${id}', 'Owner', 'owner@example.com'), ('${later}', 'Admin', 'admin@example.com');
    insert into auth.session (id, user_id, token, expires_at) values ('${id}', '${id}', '${token}', now() + interval '8 hours');
    insert into organisations (id, slug, name) values ('${id}', 'example', 'Example');
    insert into teams (id, slug, name) values ('${id}', 'default', 'Default');
    insert into members (id, user_id, name, email) select id::uuid, id, name, email from auth."user";
    insert into role_grants (member_id, role) values ('${id}', 'owner');
    insert into tokens (member_id, name, hash, expires_at) values ('${id}', 'old', '', now());
    insert into connections (id, team_id, name, type, base_url, sealed, header_names, models)
      values ('${id}', '${id}', 'model', 'anthropic', 'https://models.example.com', '', '[]', '{}');
    select append_events('${id}', '${JSON.stringify(events)}')`);
  const rows = () =>
    Promise.all(
      ["members", "role_grants", "tokens", "connections", "events"].map(async (table) => [
        ...(await sql`select * from ${sql(table)} t order by t::text`),
      ]),
    );
  const before = await rows();

  await upgrade();
  const after = await rows();
  expect(after).toMatchObject(before);
  expect([after[1], after[2], after[3]]).toMatchObject([
    [{ via: null }],
    [{ kind: "personal", scopes: null }],
    [{ owned_by: id, production: false, shared_with: [] }],
  ]);
  expect([...(await sql`select id from members where last_signed_in_at is not null`)]).toEqual([{ id }]);
  const sessions =
    await sql`select token, expires_at between now() and now() + interval '31 minutes' as idle from auth.session`;
  expect([...sessions]).toEqual([{ token: hash("sha256", token), idle: true }]);
});

test("format 3 opens whole: its artifacts are not quarantined, nothing expires, and its events wait for the signer", async () => {
  const { sql, upgrade } = await databaseAfter(7);
  const id = randomUUID();
  const events = [{ type: "org.created", actor: '{"id":"operator","kind":"system"}', salt: "00", payload: "{}" }];
  await sql.unsafe(`
    set app.org_id = '${id}';
    insert into auth."user" (id, name, email) values ('${id}', 'Owner', 'owner@example.com');
    insert into organisations (id, slug, name) values ('${id}', 'example', 'Example');
    insert into teams (id, slug, name) values ('${id}', 'default', 'Default');
    insert into members (id, user_id, name, email) values ('${id}', '${id}', 'Owner', 'owner@example.com');
    insert into repositories (id, team_id, name) values ('${id}', '${id}', 'shop');
    insert into agents (id, team_id, name, version) values ('${id}', '${id}', 'fixer', 1);
    insert into agent_versions (agent_id, version, document) values ('${id}', 1, '{}');
    insert into runs (id, team_id, agent_id, agent_version, model, repository_id, tier, autonomous, budget, started_by, status)
      values ('${id}', '${id}', '${id}', 1, 'm', '${id}', 'trusted', false, '{}', '${id}', 'completed');
    insert into artifacts (run_id, kind, size, sha256) select '${id}', unnest(array['diff', 'log']), 1, sha256('a');
    select append_events('${id}', '${JSON.stringify(events)}')`);
  const rows = () =>
    Promise.all(
      ["organisations", "artifacts", "streams", "events", "event_payloads"].map(async (table) => [
        ...(await sql`select * from ${sql(table)} t order by t::text`),
      ]),
    );
  const before = await rows();

  await upgrade();
  const after = await rows();
  expect(after).toMatchObject(before);
  expect(after.slice(0, 2)).toMatchObject([
    [{ retention_days: null, redaction_patterns: [] }],
    [
      { kind: "diff", path: "", findings: [] },
      { kind: "log", path: "", findings: [] },
    ],
  ]);
  expect([...(await sql`select * from unsigned_logs(false)`)]).toEqual([{ org_id: id }]);
});

test("format 4 opens whole: its connections stay their teams', unrevoked, and its repositories need none", async () => {
  const { sql, upgrade } = await databaseAfter(10);
  const id = randomUUID();
  await sql.unsafe(`
    set app.org_id = '${id}';
    insert into organisations (id, slug, name) values ('${id}', 'example', 'Example');
    insert into teams (id, slug, name) values ('${id}', 'default', 'Default');
    insert into data_keys (version, root_key_id, wrapped) values (1, 'root', 'wrapped');
    insert into repositories (id, team_id, name, url) values ('${id}', '${id}', 'shop', 'https://git.example.com/shop');
    insert into connections (id, team_id, name, type, base_url, sealed, header_names, models)
      values ('${id}', '${id}', 'model', 'anthropic', 'https://models.example.com', 'sealed', '[]', '{}')`);
  const rows = () =>
    Promise.all(
      ["connections", "repositories", "data_keys"].map(async (table) => [...(await sql`select * from ${sql(table)}`)]),
    );
  const before = await rows();

  await upgrade();
  const after = await rows();
  expect(after).toMatchObject(before);
  expect(after.slice(0, 2)).toMatchObject([
    [{ member_id: null, revoked_at: null, settings: {} }],
    [{ connection_id: null }],
  ]);
});

test.each([
  [5, 12],
  [6, 16],
])("format %i opens whole, and its runs have no trigger, taint or envelopes", async (_format, migrations) => {
  const { sql, upgrade } = await databaseAfter(migrations);
  const id = randomUUID();
  await sql.unsafe(`
    set app.org_id = '${id}';
    insert into organisations (id, slug, name) values ('${id}', 'example', 'Example');
    insert into teams (id, slug, name) values ('${id}', 'default', 'Default');
    insert into members (id, name, email) values ('${id}', 'Owner', 'owner@example.com');
    insert into repositories (id, team_id, name) values ('${id}', '${id}', 'shop');
    insert into connections (id, team_id, name, type, base_url, sealed, header_names, models, settings)
      values ('${id}', '${id}', 'app', 'github', 'https://api.example.com', 'sealed', '[]', '{}', '{"app_id": 1}');
    insert into agents (id, team_id, name, version) values ('${id}', '${id}', 'fixer', 1);
    insert into agent_versions (agent_id, version, document) values ('${id}', 1, '{}');
    insert into runs (id, team_id, agent_id, agent_version, model, repository_id, tier, autonomous, budget, started_by, status)
      values ('${id}', '${id}', '${id}', 1, 'm', '${id}', 'trusted', false, '{}', '${id}', 'completed')`);
  const rows = () =>
    Promise.all(
      ["runs", "members", "connections", "repositories"].map(async (table) => [
        ...(await sql`select * from ${sql(table)}`),
      ]),
    );
  const before = await rows();

  await upgrade();
  const after = await rows();
  expect(after).toMatchObject(before);
  expect(after[0]).toMatchObject([{ trigger_id: null, tainted: null, workspace: null, envelope: null }]);
  expect(after.slice(2)).toMatchObject([[{ untrusted: false, read_only_tools: [] }], [{ text_trusted_for: null }]]);
});

test("an old organisation's first drill is due a week after its upgrade, and its first review as that quarter ends", async () => {
  const { sql, upgrade } = await databaseAfter(16);
  const id = randomUUID();
  await sql.unsafe(`set app.org_id = '${id}';
    insert into organisations (id, slug, name, created_at) values ('${id}', 'example', 'Example', '2020-01-01Z')`);
  await upgrade();
  const [due] = await sql`select round(extract(epoch from drill_due_at - now()) / 86400)::int as days,
    review_due_at between now() and now() + interval '93 days'
      and review_due_at = date_trunc('quarter', review_due_at, 'UTC') as quarter from organisations`;
  expect(due).toEqual({ days: 7, quarter: true });
});

test("replicas that start together, on a new database or an old one, all succeed, and each migration runs once", async () => {
  const old = await databaseAfter(2);
  const name = `test_${randomBytes(6).toString("hex")}`;
  const create = () => provisionDatabase({ adminUrl: process.env.REMIT_TEST_DATABASE_URL!, password: name, name });
  const urls = await Promise.all(
    [create, create, create, old.upgrade, old.upgrade, old.upgrade].map((start) => start()),
  );
  expect(new Set(urls.map(({ appUrl }) => appUrl)).size).toBe(2);
  const [applied] =
    await old.sql`select count(*)::int as rows, count(distinct hash)::int as migrations from drizzle.__drizzle_migrations`;
  expect(applied!.rows).toBe(applied!.migrations);
  expect(applied!.rows).toBeGreaterThan(2);
});

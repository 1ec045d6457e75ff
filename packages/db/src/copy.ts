import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { unlessAborted } from "@remit/core/abort";
import type { Sql, TransactionSql } from "postgres";
import { openClient } from "./connect.ts";
import { withoutValues } from "./errors.ts";

// pg_dump must match the server's version, and under forced row-level security it needs a role that bypasses that, which
// hosted databases seldom give. So the owner copies the rows out a tenant at a time, and the migrations make the schema.

export interface Table {
  /** With its schema. */
  name: string;
  columns: string[];
}

export interface Owner {
  url: string;
  signal?: AbortSignal;
}

export interface Snapshot {
  /** How many migrations made its schema. */
  migrations: number;
  tables: Table[];
  organisations: number;
  blobs: { org_id: string; sha256: string; size: number }[];
}

async function asOwner<Result>(
  { url, signal }: Owner,
  mode: string,
  work: (sql: TransactionSql) => Promise<Result>,
): Promise<Result> {
  const client = openClient(url, 1);
  // A rollback would wait for ever behind a COPY whose stream has failed, so the connection is dropped instead.
  const failed = Promise.withResolvers<never>();
  const transaction = client.begin(mode, (sql) =>
    work(sql).catch((error: unknown) => (failed.reject(error), failed.promise)),
  );
  try {
    return (await unlessAborted(Promise.race([transaction, failed.promise]), signal)) as Result;
  } catch (error) {
    throw withoutValues(error);
  } finally {
    await client.end({ timeout: 1 });
  }
}

function tablesOf(sql: TransactionSql): Promise<(Table & { isolated: boolean })[]> {
  return sql<(Table & { isolated: boolean })[]>`
    select nspname || '.' || relname as name, relrowsecurity as isolated,
      array(select attname::text from pg_attribute
        where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '' order by attnum) as columns
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind = 'r' and nspname in ('public', 'auth') order by 1`;
}

export async function appliedMigrations(sql: Sql | TransactionSql): Promise<number> {
  const [found] = await sql`select to_regclass('drizzle.__drizzle_migrations') as journal`;
  if (!found?.journal) return 0;
  return Number((await sql`select count(*)::int as count from drizzle.__drizzle_migrations`)[0]?.count);
}

async function organisationIds(sql: TransactionSql): Promise<string[]> {
  await sql`set local role remit_sweeps`;
  const found = await sql<{ id: string }[]>`select id from organisations order by id`;
  await sql`reset role`;
  return found.map(({ id }) => id);
}

/** Writes every row as of one moment, in COPY's text format, while the servers go on. `open` may be asked for a table again. */
export function copyOut(owner: Owner, open: (table: string) => Promise<Writable>): Promise<Snapshot> {
  return asOwner(owner, "isolation level repeatable read read only", async (sql) => {
    await sql`set local datestyle = 'ISO'`;
    const tables = await tablesOf(sql);
    const write = async ({ name, columns }: Table): Promise<void> =>
      pipeline(await sql`copy ${sql(name)} (${sql(columns)}) to stdout`.readable(), await open(name));
    for (const table of tables.filter(({ isolated }) => !isolated)) await write(table);

    const ids = await organisationIds(sql);
    const blobs: Snapshot["blobs"] = [];
    for (const id of ids) {
      await sql`select set_config('app.org_id', ${id}, true)`;
      for (const table of tables.filter(({ isolated }) => isolated)) await write(table);
      const named = await sql<Snapshot["blobs"]>`
        select org_id, encode(sha256, 'hex') as sha256, size::float8
        from (select org_id, sha256, size from uploads union select org_id, sha256, size from artifacts) as named`;
      for (const blob of named) blobs.push(blob);
    }
    const migrations = await appliedMigrations(sql);
    return {
      migrations,
      tables: tables.map(({ name, columns }) => ({ name, columns })),
      organisations: ids.length,
      blobs,
    };
  });
}

/** Fills a schema that has no organisation, all or nothing. Every foreign key is checked at the end. */
export function copyIn(as: Owner, tables: (Table & { rows(): AsyncIterable<Buffer> })[]): Promise<void> {
  return asOwner(as, "", async (sql) => {
    if ((await organisationIds(sql)).length > 0) throw new Error("The database already has an organisation.");
    const isolated = (await tablesOf(sql)).filter((table) => table.isolated);
    const keys = await sql<{ owner: string; name: string; definition: string }[]>`
      select conrelid::regclass::text as owner, quote_ident(conname) as name, pg_get_constraintdef(oid) as definition
      from pg_constraint where contype = 'f' and connamespace::regnamespace::text in ('public', 'auth')`;

    // COPY refuses a table whose policies bind it. Nobody else ever sees the tables without.
    for (const { name } of isolated) await sql`alter table ${sql(name)} no force row level security`;
    for (const { owner, name } of keys) await sql.unsafe(`alter table ${owner} drop constraint ${name}`);
    for (const table of tables) {
      await pipeline(table.rows(), await sql`copy ${sql(table.name)} (${sql(table.columns)}) from stdin`.writable());
    }
    for (const { owner, name, definition } of keys)
      await sql.unsafe(`alter table ${owner} add constraint ${name} ${definition}`);
    for (const { name } of isolated) await sql`alter table ${sql(name)} force row level security`;
    for (const { name } of tables) await sql`analyze ${sql(name)}`;
  });
}

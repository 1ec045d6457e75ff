import { createHmac } from "node:crypto";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import type { Sql } from "postgres";
import { withClient } from "./connect.ts";
import { appliedMigrations } from "./copy.ts";

export interface ProvisionOptions {
  /** A role that may create roles, and databases if `name` is given. Servers never get it. */
  adminUrl: string;
  /** Each login role's password is derived from this. */
  password: string;
  /** The servers' passwords, where they are chosen and not derived. */
  chosen?: Partial<Record<Login, string>>;
  /** The database to create if it is missing. By default, the one in `adminUrl`. */
  name?: string;
  /** The folder of migrations, if not this version's own. */
  migrations?: string;
  /** Stop after so many migrations, for a backup to be loaded. The database must then hold nothing. */
  upTo?: number | undefined;
}

type Login = "owner" | "app" | "auth";

/** Migrations grant to these groups. Login roles are named after their database, so installs can share a server. */
const GROUPS: Record<Login, string> = { owner: "remit_sweeps", app: "remit_tenants", auth: "remit_identity" };
const JOURNAL = "meta/_journal.json";
const LOCK = 0x72656d6974;

/** Not worked out on loading, since the web server's bundle has this module too, and no folder to give it. */
const ownMigrations = (): string => join(import.meta.dirname, "../../../drizzle");

function using<Result>(url: string, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  return withClient(url, async (sql) => {
    // Held until the connection ends, so that two starts take turns.
    await sql`select pg_advisory_lock(${LOCK})`;
    return work(sql);
  });
}

function loginUrl(
  { adminUrl, password, chosen }: Pick<ProvisionOptions, "adminUrl" | "password" | "chosen">,
  name: string,
  login: Login,
): URL {
  const url = new URL(adminUrl);
  url.username = `${name}_${login}`;
  url.password = chosen?.[login] ?? createHmac("sha256", password).update(login).digest("hex");
  url.pathname = `/${name}`;
  return url;
}

async function createRoles(sql: Sql, options: ProvisionOptions): Promise<string> {
  const name = options.name ?? String((await sql`select current_database() as name`)[0]?.name);
  if (!/^[\w-]{1,50}$/.test(name)) {
    throw new Error("The database's name must be 1 to 50 letters, digits, dashes or underscores.");
  }
  const existing = new Set((await sql`select rolname from pg_roles`).map((row) => String(row.rolname)));
  for (const [login, group] of Object.entries(GROUPS)) {
    const { username, password } = loginUrl(options, name, login as Login);
    if (!existing.has(group)) await sql`create role ${sql(group)} nologin`;
    // The owner may hand a function to the sweeps role, and must not inherit that role's view across tenants.
    const inherit = login === "owner" ? "noinherit" : "inherit";
    const verb = existing.has(username) ? "alter" : "create";
    // This statement takes no parameter.
    if (!/^[\w.-]+$/.test(password)) throw new Error(`The password of ${username} has a character that it may not.`);
    await sql.unsafe(`${verb} role "${username}" login ${inherit} password '${password}'`);
    await sql`grant ${sql(group)} to ${sql(username)}`;
  }

  const owner = sql(`${name}_owner`);
  // An administrator who is no superuser can give a database only to a role that they belong to.
  await sql`grant ${owner} to current_user`;
  if ((await sql`select from pg_database where datname = ${name}`).length === 0) {
    await sql`create database ${sql(name)} owner ${owner}`;
  } else {
    await sql`alter database ${sql(name)} owner to ${owner}`;
  }
  await sql`revoke all on database ${sql(name)} from public`;
  await sql`grant connect on database ${sql(name)} to ${sql(`${name}_app`)}, ${sql(`${name}_auth`)}`;
  return name;
}

/** Drizzle applies whatever its folder's journal lists. */
async function shortenedCopy(folder: string, count: number, stack: AsyncDisposableStack): Promise<string> {
  const copy = stack.adopt(await mkdtemp(join(tmpdir(), "remit-migrations-")), (path) => rm(path, { recursive: true }));
  const journal = JSON.parse(await readFile(join(folder, JOURNAL), "utf8")) as { entries: { tag: string }[] };
  if (count > journal.entries.length)
    throw new Error("The backup was made by a newer Remit. Restore it with that version.");
  const entries = journal.entries.slice(0, count);
  for (const { tag } of entries) await copyFile(join(folder, `${tag}.sql`), join(copy, `${tag}.sql`));
  await mkdir(join(copy, "meta"));
  await writeFile(join(copy, JOURNAL), JSON.stringify({ ...journal, entries }));
  return copy;
}

async function applyMigrations(sql: Sql, { migrations = ownMigrations(), upTo }: ProvisionOptions): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const migrationsFolder = upTo === undefined ? migrations : await shortenedCopy(migrations, upTo, stack);
  // Before PostgreSQL 16, an owner that does not inherit has none of pg_database_owner's rights over the schema.
  await sql`set role pg_database_owner`;
  await sql`grant all on schema public to session_user with grant option`;
  await sql`reset role`;
  const config = { migrationsFolder };
  await migrate(drizzle(sql), config);
  if ((await appliedMigrations(sql)) > readMigrationFiles(config).length) {
    throw new Error("This database was migrated by a newer Remit. Run that version, or restore a backup.");
  }
  // So that a server can tell whether the schema is its own.
  await sql`grant usage on schema drizzle to ${sql(GROUPS.app)}`;
  await sql`grant select on drizzle.__drizzle_migrations to ${sql(GROUPS.app)}`;
}

/** The URLs that provisioning gave, without provisioning. */
export function loginUrlsOf(
  adminUrl: string,
  password: string,
  name = new URL(adminUrl).pathname.slice(1),
): { appUrl: string; authUrl: string } {
  return {
    appUrl: loginUrl({ adminUrl, password }, name, "app").href,
    authUrl: loginUrl({ adminUrl, password }, name, "auth").href,
  };
}

export function migrationsOf(url: string): Promise<{ applied: number; known: number }> {
  return withClient(url, async (sql) => ({
    applied: await appliedMigrations(sql),
    known: readMigrationFiles({ migrationsFolder: ownMigrations() }).length,
  }));
}

/** For the operator's commands, which have the password that the app's was derived from. */
export function ownerUrlOf(appUrl: string, password: string): string {
  return loginUrl({ adminUrl: appUrl, password }, new URL(appUrl).pathname.slice(1), "owner").href;
}

export async function holdsRows(adminUrl: string): Promise<boolean> {
  const found = await using(
    adminUrl,
    async (sql) =>
      await sql`select from pg_class
    where relkind = 'r' and relnamespace::regnamespace::text in ('public', 'auth')
      and pg_relation_size(oid) > 0`,
  );
  return found.length > 0;
}

/** Makes the database, its roles and its schema ready. It is safe to repeat. */
export async function provisionDatabase(options: ProvisionOptions): Promise<{ appUrl: string; authUrl: string }> {
  // Before the roles get new passwords, which would lock out the Remit that is using it.
  if (options.upTo !== undefined && !options.name && (await holdsRows(options.adminUrl))) {
    throw new Error("It is not empty, and a backup is restored only into an empty one.");
  }
  const name = await using(options.adminUrl, (sql) => createRoles(sql, options));
  await using(loginUrl(options, name, "owner").href, (sql) => applyMigrations(sql, options));
  return { appUrl: loginUrl(options, name, "app").href, authUrl: loginUrl(options, name, "auth").href };
}

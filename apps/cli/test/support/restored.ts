import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { createClient } from "@remit/contracts";
import { bootstrapOrganisation, openPlatform, readSettings } from "@remit/services";
import postgres from "postgres";
import { onTestFinished } from "vitest";
import { createApi } from "../../../web/src/api/app.ts";
import { provision } from "../../src/operator/database.ts";
import { folderWith } from "./command.ts";

/** A new data folder, and an empty database whose administrator is no superuser, as on a hosted one. */
export async function emptyInstall() {
  const { REMIT_TEST_DATABASE_URL: server = "", REMIT_TEST_REDIS_URL: REDIS_URL = "" } = process.env;
  const name = `test_${randomBytes(6).toString("hex")}`;
  const superuser = postgres(server, { max: 1 });
  await superuser.unsafe(`create role ${name} login createrole createdb password '${name}'`);
  await superuser.unsafe(`grant remit_sweeps, remit_tenants, remit_identity to ${name} with admin option`);
  await superuser.unsafe(`create database ${name} owner ${name}`);
  await superuser.end();
  const adminUrl = Object.assign(new URL(server), { pathname: `/${name}` }).href;
  const DATABASE_URL = Object.assign(new URL(adminUrl), { username: name, password: name }).href;
  return { adminUrl, env: { REMIT_DATA_DIR: join(folderWith(), "data"), DATABASE_URL, REDIS_URL } };
}

/** The API of an install that has been restored, as the owner of one of its organisations. */
export async function openRestored({ env }: Awaited<ReturnType<typeof emptyInstall>>, slug: string) {
  const install = { dataDir: env.REMIT_DATA_DIR, databaseUrl: env.DATABASE_URL, port: 0, publicUrl: "" };
  const settings = { ...env, ...(await provision(install, env.DATABASE_URL)), REMIT_EGRESS_ALLOW: "127.0.0.1/32" };
  const platform = await openPlatform(readSettings(settings), "cli");
  onTestFinished(() => platform.close());
  const { token } = await bootstrapOrganisation(platform, { slug, email: `owner@${slug}.example.com` });
  const api = createApi(platform);
  const fetch = async (url: string, init: RequestInit) => api.fetch(new Request(url, init));
  const client = createClient({ url: platform.settings.publicUrl, org: slug, token, fetch });
  return { platform, call: client.call.bind(client) };
}

/** Every row of every table, as a superuser sees them. */
export async function allRows(adminUrl: string) {
  const sql = postgres(adminUrl, { max: 1 });
  const tables =
    await sql`select schemaname || '.' || tablename as name from pg_tables where schemaname in ('public', 'auth')`;
  const rows: Record<string, string[]> = {};
  for (const { name } of tables)
    rows[name] = (await sql`select t::text as row from ${sql(name)} t order by 1`).map(({ row }) => row);
  await sql.end();
  return rows;
}

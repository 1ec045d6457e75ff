import { provisionDatabase } from "@remit/db";
import postgres from "postgres";

const TEMPLATE = "migrated";
const LOCK = 0x74657374;

/** Provisions a database that starts as a copy of one already migrated, which takes a quarter of the time. */
export async function createDatabase(adminUrl: string, name: string): ReturnType<typeof provisionDatabase> {
  const owner = `${name}_owner`;
  const server = postgres(adminUrl, { max: 1 });
  const copy = postgres(Object.assign(new URL(adminUrl), { pathname: `/${name}` }).href, { max: 1 });
  try {
    // Held until the connection ends, so that nobody copies a template that is half made.
    await server`select pg_advisory_lock(${LOCK})`;
    if ((await server`select from pg_database where datname = ${TEMPLATE} and datistemplate`).length === 0) {
      await provisionDatabase({ adminUrl, password: name, name: TEMPLATE });
      // Otherwise `reassign owned` would hand over the template itself.
      await server`alter database ${server(TEMPLATE)} owner to current_user`;
      await server`alter database ${server(TEMPLATE)} is_template true`;
    }
    await server`create role ${server(owner)}`;
    await server`create database ${server(name)} template ${server(TEMPLATE)}`;
    await copy`reassign owned by ${copy(`${TEMPLATE}_owner`)} to ${copy(owner)}`;
  } finally {
    await Promise.all([server.end(), copy.end()]);
  }
  return provisionDatabase({ adminUrl, password: name, name });
}

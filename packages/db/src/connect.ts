import postgres, { type Sql } from "postgres";
import { withoutValues } from "./errors.ts";

export function openClient(url: string, max: number): Sql {
  return postgres(url, { max, connect_timeout: 10, idle_timeout: 60, onnotice: () => {} });
}

/** One connection, for as long as `work` takes. */
export async function withClient<Result>(url: string, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  const sql = openClient(url, 1);
  try {
    return await work(sql);
  } catch (error) {
    throw withoutValues(error);
  } finally {
    await sql.end({ timeout: 1 });
  }
}

/** Refuses a role that row-level security does not bind, or that could switch it off. */
export async function openRestrictedClient(url: string, max: number): Promise<Sql> {
  const client = openClient(url, max);
  try {
    const [role] = await client<{ name: string; unbound: boolean }[]>`
      select current_user as name,
        exists (select from pg_roles where (rolsuper or rolbypassrls) and pg_has_role(oid, 'member'))
        or exists (select from pg_class where relrowsecurity and pg_has_role(relowner, 'member')) as unbound`;
    if (role?.unbound === false) return client;
    throw new Error(
      `The database role ${role?.name} can bypass row-level security, so Remit will not serve as it. ` +
        "Use the app and auth roles that `remit up` creates.",
    );
  } catch (error) {
    await client.end({ timeout: 0 });
    throw withoutValues(error);
  }
}

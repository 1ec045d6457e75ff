import { withClient } from "./connect.ts";

/** What the catalogue says of a database, and of the role that asks. */
export interface Catalogue {
  role: string;
  version: string;
  /** Whether the role is, or can become, one that row-level security does not bind. */
  unbound: boolean;
  /** Tenants' tables without forced security, or with another policy than the tenant's own. */
  unisolated: string[];
  isolated: number;
  readOnly: boolean;
  appendsEvents: boolean;
  altersEvents: boolean;
  countsSignIns: boolean;
}

const OWN_ROWS = String.raw`^\((org_)?id = \(NULLIF\(current_setting\('app\.org_id'::text, true\), ''::text\)\)::uuid\)$`;

/** It changes nothing, and works as any role that may connect. */
export function inspectDatabase(url: string): Promise<Catalogue> {
  return withClient(url, async (sql) => {
    const [found] = await sql<Catalogue[]>`
      with named as (
        select c.*, nspname || '.' || relname as name from pg_class c join pg_namespace n on n.oid = relnamespace
      ), tenants as (
        select relname::text, relrowsecurity and relforcerowsecurity and not exists (
          select from pg_policies where schemaname = 'public' and tablename = relname and roles <> '{remit_sweeps}'
            and not coalesce(qual ~ ${OWN_ROWS} and with_check = qual, false)) as isolated
        from named where relkind in ('r', 'p', 'v', 'm') and name like 'public.%'
      )
      select current_user as role, split_part(current_setting('server_version'), ' ', 1) as version,
        exists (select from pg_roles where (rolsuper or rolbypassrls or rolname = 'remit_sweeps') and pg_has_role(oid, 'member'))
          or exists (select from pg_class where relrowsecurity and pg_has_role(relowner, 'member')) as unbound,
        array(select relname from tenants where not isolated order by 1) as unisolated,
        (select count(*)::int from tenants where isolated) as isolated,
        current_setting('transaction_read_only') = 'on' as "readOnly",
        exists (select from pg_proc where proname = 'append_events' and has_function_privilege(oid, 'execute')) as "appendsEvents",
        exists (select from named where name = 'public.events'
          and (has_table_privilege(oid, 'delete, truncate') or has_any_column_privilege(oid, 'update'))) as "altersEvents",
        exists (select from named where name = 'auth.rate_limit'
          and has_table_privilege(oid, 'insert') and has_table_privilege(oid, 'update')) as "countsSignIns"`;
    return found as Catalogue;
  });
}

import { sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import type { Platform } from "../platform/platform.ts";

/** What waits, across all organisations. */
export type Backlog = Record<
  "queued" | "queuedSeconds" | "live" | "approvals" | "approvalSeconds" | "unsignedSeconds",
  number
>;

const ageOf = (oldest: string) => sql.raw(`coalesce(extract(epoch from now() - min(${oldest})), 0)::float8`);

const OF_A_TENANT = sql`
  select * from
    (select count(*)::int as queued, ${ageOf("created_at")} as "queuedSeconds" from runs where status = 'queued') q,
    (select count(*)::int as live from runs where lease_id is not null) r,
    (select count(*)::int as approvals, ${ageOf("created_at")} as "approvalSeconds"
      from approvals where status = 'pending') a,
    (select ${ageOf("e.at")} as "unsignedSeconds" from streams s
      join events e on e.stream = s.id and e.seq = 1 + coalesce((
        select l.seq from log_leaves l
        where l.stream = s.id and l.position <= (select size from checkpoints order by number desc limit 1)
        order by l.seq desc limit 1), 0)
      where not s.logged) u`;

/** One organisation at a time, under its own row-level security, so a scrape takes one connection. */
export async function readBacklog({ database }: Platform): Promise<Backlog> {
  const all: Backlog = { queued: 0, queuedSeconds: 0, live: 0, approvals: 0, approvalSeconds: 0, unsignedSeconds: 0 };
  for (const organisation of await database.directory.allOrganisations()) {
    const [own] = await database.withTenant(tenantOfSweep(organisation), async (db) =>
      db.execute<Backlog>(OF_A_TENANT),
    );
    if (!own) continue;
    for (const key of ["queued", "live", "approvals"] as const) all[key] += own[key];
    for (const key of ["queuedSeconds", "approvalSeconds", "unsignedSeconds"] as const)
      all[key] = Math.max(all[key], own[key]);
  }
  return all;
}

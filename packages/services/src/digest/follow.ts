import { DRILL_STAND_IN } from "@remit/contracts";
import { digestCursors, type Tenant, type TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { tenantOfSweep } from "../access/tenants.ts";
import type { Platform } from "../platform/platform.ts";
import { addCalls } from "./calls.ts";
import { BATCH, LAST_LEAF, lockDigest } from "./cursor.ts";
import { enterRuns, keyRuns } from "./runs.ts";
import { addSpend } from "./spend.ts";
import { uuids } from "../operation/lists.ts";
import { type Audited, enterTrail } from "./trail.ts";

/** An agent chooses how long its calls are, so a batch also ends once its payloads pass this size. */
const MOST_BYTES = 16 * 1024 * 1024;

type Read = Pick<Audited, keyof Audited> & { position: number; stream: string; at: string; so_far: number };
type Standing = { after: number; size: number; spend_due: boolean };

async function standing(db: TenantDb): Promise<Standing> {
  const rows = await db.execute<Standing>(sql`
    select coalesce(max(position), 0)::float8 as after, ${LAST_LEAF}::float8 as size,
      coalesce(max(spend_until) < now() - interval '1 minute', true) as spend_due
    from digest_cursors`);
  return only(rows);
}

/** Each row is found by its key, whatever the planner believes of the tables' sizes. */
function readBatch(db: TenantDb, after: number, last: number): Promise<Read[]> {
  return db.execute<Read>(sql`
    select position::float8, stream, seq, type, at::text, actor, canonical, so_far::float8 from (
      select l.position, l.stream, l.seq, e.type, e.at, case when l.stream = l.org_id then e.actor end as actor, p.canonical,
        coalesce(sum(octet_length(p.canonical)) over (order by l.position rows unbounded preceding), 0) as so_far
      from log_leaves l
      cross join lateral (select type, at, actor from events where stream = l.stream and seq = l.seq limit 1) e
      left join lateral (
        select canonical from event_payloads
        where stream = l.stream and seq = l.seq and (l.stream = l.org_id or e.type = 'tool.decision') limit 1
      ) p on true
      where l.position > ${after} and l.position <= ${last}
        and (l.stream = l.org_id or e.type in ('run.created', 'tool.decision', 'run.finished'))
    ) batch
    where so_far - coalesce(octet_length(canonical), 0) <= ${MOST_BYTES} order by batch.position`);
}

/** The team of each of these runs but a drill's, which no list shows. */
async function teamsOf(db: TenantDb, runIds: string[]): Promise<Map<string, string>> {
  if (runIds.length === 0) return new Map();
  const rows = await db.execute<{ id: string; team_id: string }>(sql`
    select id, r.team_id from unnest(${uuids(runIds)}) as given(id)
    cross join lateral (select team_id, agent_id from runs where id = given.id limit 1) r
    where r.agent_id <> ${DRILL_STAND_IN.id}`);
  return new Map(rows.map(({ id, team_id }) => [id, team_id]));
}

/** Digests one batch of the organisation's log, and says whether there is more. */
export function extendDigest({ database }: Platform, tenant: Tenant): Promise<boolean> {
  return database.withTenant(tenant, async (db) => {
    // Deleting the organisation then waits for this transaction, and so sees the rows that it adds.
    if ((await db.execute(sql`select from organisations for key share`)).length === 0) return false;
    await lockDigest(db);
    const { after, size, spend_due } = await standing(db);
    if (size <= after) return false;
    const end = Math.min(size, after + BATCH);
    const batch = await readBatch(db, after, end);
    const position = batch.find(({ so_far }) => so_far > MOST_BYTES)?.position ?? end;
    await db
      .insert(digestCursors)
      .values({ position })
      .onConflictDoUpdate({ target: digestCursors.orgId, set: { position } });

    const ofRuns = batch.filter(({ stream }) => stream !== db.orgId);
    const teams = await teamsOf(db, [...new Set(ofRuns.map(({ stream }) => stream))]);
    const runsWith = (wanted: string): string[] =>
      ofRuns.flatMap(({ stream, type }) => (type === wanted && teams.has(stream) ? stream : []));
    const decisions = ofRuns.flatMap(({ stream, seq, at, canonical }) => {
      const teamId = teams.get(stream);
      return teamId && canonical !== null ? { stream, seq, at, teamId, canonical } : [];
    });
    const audited = batch.filter(({ stream }) => stream === db.orgId);

    await enterRuns(db, runsWith("run.created"));
    await addCalls(db, decisions);
    await keyRuns(db, runsWith("run.finished"));
    await enterTrail(db, audited);
    if (spend_due) await addSpend(db);
    return position < size;
  });
}

/** Digests a batch for each organisation whose log has grown, and says whether any of them has more. */
export async function digestLogs(platform: Platform): Promise<boolean> {
  let more = false;
  for (const row of await platform.database.directory.undigestedLogs()) {
    try {
      if (await extendDigest(platform, tenantOfSweep(row))) more = true;
    } catch (error) {
      platform.log.error({ err: error, org: row.org_id }, "the log could not be digested for search");
    }
  }
  return more;
}

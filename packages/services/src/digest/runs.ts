import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { keysFor } from "./keys.ts";
import { rowsOf, uuids } from "../operation/lists.ts";

const AT_ONCE = 50;
/** A run with more text than this would have nearly every key, so it is given none. */
const MOST_BYTES = 1_000_000;

/** Gives new runs their numbers. Until they have keys, every search reads them. */
export async function enterRuns(db: TenantDb, runIds: string[]): Promise<void> {
  if (runIds.length === 0) return;
  await db.execute(sql`
    insert into search_entries (book, number, run_id)
    select 'runs', (select coalesce(max(number), 0) from search_entries where book = 'runs') + place, id
    from unnest(${uuids(runIds)}) with ordinality as given(id, place) on conflict do nothing`);
}

type Summary = Record<"member" | "agent" | "repository" | "status", string> & {
  number: number;
  teams: string[];
  tools: string[] | null;
  verdicts: string[] | null;
  text: string | null;
};

/** Gives runs that have ended the keys of the calls and teams that they have now. Call it under `lockDigest`. */
export async function keyRuns(db: TenantDb, runIds: string[]): Promise<void> {
  const keys = keysFor(db.orgId, "runs");
  for (let from = 0; from < runIds.length; from += AT_ONCE) {
    const summaries = await db.execute<Summary>(sql`
      select e.number, r.started_by as member, r.agent_id as agent, r.repository_id as repository, r.status,
        to_json(r.team_id || r.shared_with) as teams, c.tools, c.verdicts, case when octet_length(c.text) <= ${MOST_BYTES} then c.text end as text
      from unnest(${uuids(runIds.slice(from, from + AT_ONCE))}) as given(id)
      cross join lateral (select number from search_entries where run_id = given.id limit 1) e
      cross join lateral (select * from runs where id = given.id limit 1) r
      cross join lateral (
        select json_agg(distinct tool) as tools, json_agg(distinct verdict) as verdicts,
          coalesce(string_agg(line, ' ') filter (where so_far - octet_length(line) <= ${MOST_BYTES}), '') as text
        from (
          select tool, verdict, line, sum(octet_length(line)) over (order by seq) as so_far
          from search_calls, array_to_string(files || commands, ' ') as line where run_id = given.id
        ) lines
      ) c`);
    const rows = summaries.map(({ number, teams, tools, verdicts, text, ...run }) => {
      const facets = [
        ...(["member", "agent", "repository", "status"] as const).map((facet) => keys.of(facet, run[facet])),
        ...teams.map((team) => keys.of("team", team)),
        ...(tools ?? []).map((tool) => keys.of("tool", tool)),
        ...(verdicts ?? []).map((verdict) => keys.of("verdict", verdict)),
      ];
      return { number, keys: text === null ? null : `{${keys.ofEntry(number, facets, text).join(",")}}` };
    });
    await db.execute(sql`
      insert into search_entries (book, number, keys) select 'runs', * from ${rowsOf(rows, "number integer, keys integer[]")}
      on conflict (org_id, book, number) do update set keys = excluded.keys`);
  }
}

import { routes, type TrailFilter } from "@remit/contracts";
import { events, type TenantDb } from "@remit/db";
import { and, gt, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { sift } from "../digest/candidates.ts";
import { keysFor } from "../digest/keys.ts";
import { integers } from "../operation/lists.ts";
import { defineOperation } from "../operation/define.ts";
import { highestFirst, type Paging } from "../operation/paging.ts";
import { asStored, describeEvents, findEvents, type TrailEvent, typesOf } from "./read.ts";

type Extent = { digested: number; lowest: number; highest: number };

/** How far the digest has read the trail, and which part of that can lie within the period. */
async function extentOf(db: TenantDb, { from, to }: TrailFilter): Promise<Extent> {
  const [since, until] = [from, to].map((moment) => (moment ? new Date(moment).toISOString() : null));
  const rows = await db.execute<Extent>(sql`
    select digested,
      case when ${since}::timestamptz is null then 1 else coalesce(
        (select number from search_entries where at >= ${since} order by at, number limit 1), digested + 1) end as lowest,
      case when ${until}::timestamptz is null then digested else greatest(0, (select last_backdated from digest_cursors),
        (select number from search_entries where at < ${until} order by at desc, number desc limit 1)) end as highest
    from (select coalesce(max(number), 0) as digested from search_entries where book = 'trail') trail`);
  return only(rows);
}

/** The digest only says where to look. What it has not read yet is searched in the ledger itself, so nothing is late. */
async function findPage(
  db: TenantDb,
  filter: TrailFilter,
  paging: Paging<number>,
  before: number,
): Promise<TrailEvent[]> {
  const { category, type, member_id, from, to, search } = filter;
  if (!(category || type || member_id || from || to || search)) return findEvents(db, filter, paging);
  const { digested, lowest, highest } = await extentOf(db, filter);
  const newest = await findEvents(db, filter, { ...paging, after: and(paging.after, gt(events.seq, digested)) });
  if (newest.length === paging.limit) return newest;

  const keys = keysFor(db.orgId, "trail");
  const allOf = [
    ...keys.inText(asStored(search ?? "")),
    ...(type ? [keys.of("type", type)] : []),
    ...(member_id ? [keys.of("member", member_id)] : []),
  ];
  const anyOf = category && typesOf(category).map((one) => keys.of("type", one));
  const sieve = { keys, allOf, anyOf, lowest, highest: Math.min(highest, before - 1) };
  const older = await sift(db, sieve, paging.limit - newest.length, (seqs, limit) =>
    findEvents(db, filter, { after: sql`${events.seq} = any(${integers(seqs)})`, order: paging.order, limit }),
  );
  return [...newest, ...older];
}

export const searchTrail = defineOperation({
  ...routes.searchTrail,
  async handle({ db }, query) {
    const paging = highestFirst(query, events.seq);
    const found = await findPage(db, query, paging, paging.before ?? Infinity);
    const { items, next_cursor } = paging.page(found, ({ seq }) => seq);
    return { items: await describeEvents(db, items), next_cursor };
  },
});

import { type GrowingTree, leafOf } from "@remit/core/log";
import { events, logLeaves, prepare, type TenantDb } from "@remit/db";
import { and, between, eq, sql } from "drizzle-orm";

const MOST_LEAVES = 5000;
const MOST_STREAMS = 500;

export const EVENT_OF_LEAF = and(eq(events.stream, logLeaves.stream), eq(events.seq, logLeaves.seq));

const insertLeaves = prepare<{ rows: string }>()(
  (_db, slot) => sql`insert into log_leaves (position, stream, seq, hashes)
    select position, stream, seq, decode(hashes, 'hex')
    from json_to_recordset(${slot("rows")}::json) as added(position bigint, stream uuid, seq integer, hashes text)`,
);
const markLogged = prepare()(() => sql`select mark_streams_logged()`);

/** Adds a batch of the events that have no leaf yet, oldest first, and says whether there may be more. */
export async function addLeaves(db: TenantDb, tree: GrowingTree): Promise<boolean> {
  // A clock can be set back, so an event is ordered by the latest time in its stream so far.
  const waiting = await db.execute<{ stream: string; seq: number; hash: string }>(sql`
    with behind as (
      select s.id, next.seq from streams s
      cross join lateral (
        select e.seq, e.at from events e
        where e.stream = s.id and e.seq > coalesce((select max(l.seq) from log_leaves l where l.stream = s.id), 0)
        order by e.seq limit 1
      ) next
      where not s.logged order by next.at limit ${MOST_STREAMS}
    )
    select b.id as stream, e.seq, encode(e.hash, 'hex') as hash from behind b
    cross join lateral (
      select seq, hash, at from events where stream = b.id and seq >= b.seq order by seq limit ${MOST_LEAVES}
    ) e
    order by max(e.at) over (partition by b.id order by e.seq), b.id, e.seq limit ${MOST_LEAVES}`);
  const rows = waiting.map(({ stream, seq, hash }) => {
    const hashes = Buffer.concat(tree.add(leafOf(hash))).toString("hex");
    return { position: tree.size, stream, seq, hashes };
  });
  if (rows.length === 0) return false;
  db.later(insertLeaves({ rows: JSON.stringify(rows) }));
  db.later(markLogged({}));
  return rows.length === MOST_LEAVES || new Set(rows.map(({ stream }) => stream)).size === MOST_STREAMS;
}

export interface Leaf {
  position: number;
  stream: string;
  seq: number;
  hashes: Buffer;
  /** That of the event as it is stored today. Null if it is gone. */
  hash: string | null;
}

/** The leaves that follow position `after`, up to `last`. */
export function readLeaves(db: TenantDb, after: number, last: number): Promise<Leaf[]> {
  const { position, stream, seq, hashes } = logLeaves;
  return db
    .select({ position, stream, seq, hashes, hash: events.hash })
    .from(logLeaves)
    .leftJoin(events, EVENT_OF_LEAF)
    .where(between(position, after + 1, last))
    .orderBy(position);
}

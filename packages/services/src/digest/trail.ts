import type { Actor } from "@remit/contracts";
import { eventPayloads, events, type TenantDb } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { PAYLOAD_OF_EVENT } from "../ledger/read.ts";
import { keysFor } from "./keys.ts";
import { integers, rowsOf } from "../operation/lists.ts";

export interface Audited {
  seq: number;
  type: string;
  actor: Actor;
  canonical: string | null;
}

function keyed<Event extends Audited>(db: TenantDb, given: Event[]): (Event & { keys: string })[] {
  const keys = keysFor(db.orgId, "trail");
  return given.map((event) => {
    const { seq, type, actor, canonical } = event;
    const facets = [keys.of("type", type), keys.of("member", actor.on_behalf_of ?? actor.id)];
    return { ...event, keys: `{${keys.ofEntry(seq, facets, `${type} ${canonical ?? ""}`).join(",")}}` };
  });
}

/** Enters the next events of the trail, and notes the last that is dated before an earlier one. */
export async function enterTrail(db: TenantDb, added: (Audited & { at: string })[]): Promise<void> {
  if (added.length === 0) return;
  const rows = keyed(db, added).map(({ seq, at, keys }) => ({ seq, at, keys }));
  await db.execute(sql`
    with dated as (
      select *, greatest(max(at) over (order by seq), (select max(at) from search_entries where at is not null)) as latest
      from ${rowsOf(rows, "seq integer, at timestamptz, keys integer[]")}
    ), entered as (
      insert into search_entries (book, number, at, keys) select 'trail', seq, latest, keys from dated on conflict do nothing
    )
    update digest_cursors set last_backdated = late.seq
    from (select max(seq) as seq from dated where at < latest) late where late.seq is not null`);
}

/** Makes the keys of these events again, from what is left of them. */
export async function rekeyTrail(db: TenantDb, seqs: number[]): Promise<void> {
  if (seqs.length === 0) return;
  const left = await db
    .select({ seq: events.seq, type: events.type, actor: events.actor, canonical: eventPayloads.canonical })
    .from(events)
    .leftJoin(eventPayloads, PAYLOAD_OF_EVENT)
    .where(and(eq(events.stream, db.orgId), sql`${events.seq} = any(${integers(seqs)})`));
  const rows = keyed(db, left).map(({ seq, keys }) => ({ seq, keys }));
  await db.execute(sql`
    update search_entries set keys = given.keys from ${rowsOf(rows, "seq integer, keys integer[]")}
    where book = 'trail' and number = given.seq`);
}

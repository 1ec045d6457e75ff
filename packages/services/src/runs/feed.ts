import type { RunEvent } from "@remit/contracts";
import { eventPayloads, events, prepare, streams, type Tenant } from "@remit/db";
import { and, eq, getTableColumns, sql } from "drizzle-orm";
import { PAYLOAD_OF_EVENT, toEvent } from "../ledger/read.ts";
import { together } from "../operation/together.ts";
import type { Platform } from "../platform/platform.ts";

/** A run's next events, as server-sent events. */
export interface FeedPage {
  bytes: Buffer;
  /** The `seq` that the next page comes after. */
  last: number;
  /** `waiting` once there is nothing more to read for now, and `sealed` once there never will be. */
  state: "more" | "waiting" | "sealed";
}

const MOST_EVENTS = 200;
/** A page ends with the event that passes this, so a viewer who stops reading holds little. */
const MOST_BYTES = 256 * 1024;

const headOf = prepare<{ runId: string }>()((db, slot) =>
  db
    .select({ seq: streams.seq, sealed: streams.sealed })
    .from(streams)
    .where(eq(streams.id, slot("runId"))),
);

const eventsAfter = prepare<{ runId: string; after: number }>()((db, slot) => {
  const [runId, after] = [slot("runId"), sql`${slot("after")}::bigint`];
  const tooFar = sql`(select min(seq) from (
      select seq, sum(octet_length(canonical)) over (order by seq) as bytes from event_payloads
      where stream = ${runId} and seq > ${after} and seq <= ${after} + ${MOST_EVENTS}) sized where bytes > ${MOST_BYTES})`;
  const isWanted = sql`${events.seq} > ${after} and ${events.seq} <= coalesce(${tooFar}, ${after} + ${MOST_EVENTS})`;
  return db
    .select({ ...getTableColumns(events), salt: eventPayloads.salt, canonical: eventPayloads.canonical })
    .from(events)
    .leftJoin(eventPayloads, and(PAYLOAD_OF_EVENT, sql`${eventPayloads.seq} > ${after}`))
    .where(and(eq(events.stream, runId), isWanted))
    .orderBy(events.seq);
});

async function read({ database }: Platform, tenant: Tenant, runId: string, after: number): Promise<FeedPage> {
  // The head is read first: once it says sealed, the read after it can reach the last event.
  const [[head], rows] = await database.atOnce(tenant, headOf({ runId }), eventsAfter({ runId, after }));
  const page = rows.map(({ salt, canonical, ...event }) => toEvent<RunEvent>({ event, salt, canonical }));
  const last = page.at(-1)?.seq ?? after;
  return {
    bytes: Buffer.from(page.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("")),
    last,
    state: head && last < head.seq ? "more" : head?.sealed === false ? "waiting" : "sealed",
  };
}

const readOnce = together<Parameters<typeof read>, FeedPage>(([asked]) => read(...asked));

/** The viewers whom one signal wakes share one read. The caller must know that the run may be read. */
export function readFeed(platform: Platform, tenant: Tenant, runId: string, after: number): Promise<FeedPage> {
  return readOnce(`${tenant.orgId}/${runId}/${after}`, [platform, tenant, runId, after]);
}

import { PUBLISH_EVENTS, type PublishEventType } from "@remit/contracts";
import { eventPayloads, events, publications, type TenantDb } from "@remit/db";
import { and, eq, gte, inArray, isNotNull, lte, sql } from "drizzle-orm";
import { PAYLOAD_OF_EVENT } from "../ledger/read.ts";

/** Where the events of the runs' publications stand in the organisation's stream. Erased ones are left out. */
export function publishEventsOf(
  db: TenantDb,
  runIds: string[],
  types: readonly PublishEventType[] = PUBLISH_EVENTS,
): Promise<{ seq: number; runId: string }[]> {
  const within = and(
    eq(events.stream, db.orgId),
    gte(events.seq, publications.firstSeq),
    lte(events.seq, sql`coalesce(${publications.lastSeq}, ${2 ** 31 - 1})`),
    inArray(events.type, [...types]),
  );
  // In canonical JSON a quote within a string is escaped, so no title or note can pass for this member.
  const isOwn = sql`strpos(${eventPayloads.canonical}, '"publication_id":"' || ${publications.id} || '"') > 0`;
  return db
    .select({ seq: events.seq, runId: publications.runId })
    .from(publications)
    .innerJoin(events, within)
    .innerJoin(eventPayloads, PAYLOAD_OF_EVENT)
    .where(and(inArray(publications.runId, runIds), isNotNull(publications.firstSeq), isOwn))
    .orderBy(events.seq);
}

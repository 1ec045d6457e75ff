import { type LedgerEvent, type OrgEvent, type Page, routes } from "@remit/contracts";
import { eventPayloads, events, type TenantDb } from "@remit/db";
import { and, eq, gt } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";

export async function readEvents<Event extends LedgerEvent>(
  db: TenantDb,
  stream: string,
  { after, limit }: { after: number; limit: number },
): Promise<Page<Event>> {
  const rows = await db
    .select({ event: events, salt: eventPayloads.salt, canonical: eventPayloads.canonical })
    .from(events)
    .innerJoin(eventPayloads, and(eq(eventPayloads.stream, events.stream), eq(eventPayloads.seq, events.seq)))
    .where(and(eq(events.stream, stream), gt(events.seq, after), gt(eventPayloads.seq, after)))
    .orderBy(events.seq)
    .limit(limit + 1);
  const items = rows.slice(0, limit).map(({ event, salt, canonical }) => {
    const { v, orgId, seq, at, type, actor, payloadHash, prevHash, hash } = event;
    const header = { v, org: orgId, stream, seq, at: at.toISOString(), type, actor };
    const payload: unknown = JSON.parse(canonical);
    return { ...header, payload_hash: payloadHash, prev_hash: prevHash, hash, salt, payload } as Event;
  });
  return { items, next_cursor: rows.length > limit ? String(after + limit) : null };
}

export const listOrgEvents = defineOperation({
  ...routes.listOrgEvents,
  handle: ({ db }, query) => readEvents<OrgEvent>(db, db.orgId, query),
});

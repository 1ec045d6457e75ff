import {
  type ErasedEvent,
  type LedgerEvent,
  type OrgEvent,
  type Page,
  routes,
  type RunEntry,
  type RunPayload,
} from "@remit/contracts";
import { eventPayloads, events, type TenantDb } from "@remit/db";
import { and, desc, eq, gt, lt } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";

export const PAYLOAD_OF_EVENT = and(eq(eventPayloads.stream, events.stream), eq(eventPayloads.seq, events.seq));

export const EVENT_ROW = { event: events, salt: eventPayloads.salt, canonical: eventPayloads.canonical };

/** An event, left-joined to its payload. */
export interface EventRow {
  event: typeof events.$inferSelect;
  salt: string | null;
  canonical: string | null;
}

export function toEvent<Event extends LedgerEvent>({ event, salt, canonical }: EventRow): Event | ErasedEvent {
  const { v, orgId, stream, seq, at, type, actor, payloadHash, prevHash, hash } = event;
  const header = { v, org: orgId, stream, seq, at: at.toISOString(), type, actor };
  const payload: unknown = canonical === null ? null : JSON.parse(canonical);
  return { ...header, payload_hash: payloadHash, prev_hash: prevHash, hash, salt, payload } as Event | ErasedEvent;
}

export async function readEvents<Event extends LedgerEvent>(
  db: TenantDb,
  stream: string,
  { after, limit }: { after: number; limit: number },
): Promise<Page<Event | ErasedEvent>> {
  const rows = await db
    .select(EVENT_ROW)
    .from(events)
    .leftJoin(eventPayloads, and(PAYLOAD_OF_EVENT, gt(eventPayloads.seq, after)))
    .where(and(eq(events.stream, stream), gt(events.seq, after)))
    .orderBy(events.seq)
    .limit(limit + 1);
  const items = rows.slice(0, limit).map((row) => toEvent<Event>(row));
  return { items, next_cursor: rows.length > limit ? String(items.at(-1)?.seq) : null };
}

/** The payloads that a run still has of one type, newest first. */
export async function newestOfType<Type extends RunEntry["type"]>(
  db: TenantDb,
  runId: string,
  type: Type,
  { before, limit }: { before?: number | undefined; limit: number },
): Promise<{ seq: number; payload: RunPayload<Type> }[]> {
  const rows = await db
    .select({ seq: events.seq, canonical: eventPayloads.canonical })
    .from(events)
    .innerJoin(eventPayloads, PAYLOAD_OF_EVENT)
    .where(and(eq(events.stream, runId), eq(events.type, type), before ? lt(events.seq, before) : undefined))
    .orderBy(desc(events.seq))
    .limit(limit);
  return rows.map(({ seq, canonical }) => ({ seq, payload: JSON.parse(canonical) as RunPayload<Type> }));
}

export const listOrgEvents = defineOperation({
  ...routes.listOrgEvents,
  handle: ({ db }, query) => readEvents<OrgEvent>(db, db.orgId, query),
});

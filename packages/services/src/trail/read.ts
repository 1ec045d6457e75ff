import { hasPayload, type OrgEvent, type TrailCategory, type TrailEntry, type TrailFilter } from "@remit/contracts";
import { erasedCopies, eventPayloads, events, type TenantDb } from "@remit/db";
import { and, eq, gte, inArray, lt, or, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import { PAYLOAD_OF_EVENT, toEvent } from "../ledger/read.ts";
import { holds } from "./any-case.ts";
import { CATEGORIES } from "./categories.ts";
import { readNames } from "./names.ts";
import { summarise, summariseEmptied } from "./sentences/index.ts";

export type TrailEvent = TrailEntry["event"];

export function typesOf(category: TrailCategory): string[] {
  return Object.entries(CATEGORIES).flatMap(([name, its]) => (its === category ? name : []));
}

/** In a payload, quotes and backslashes are stored as JSON spells them. */
export function asStored(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function matching(
  { category, type, member_id, from, to, search }: TrailFilter,
  canonical: SQLWrapper,
): SQL | undefined {
  const member = sql`coalesce(${events.actor}->>'on_behalf_of', ${events.actor}->>'id')`;
  return and(
    category ? inArray(events.type, typesOf(category)) : undefined,
    type ? eq(events.type, type) : undefined,
    member_id ? eq(member, member_id.toLowerCase()) : undefined,
    from ? gte(events.at, new Date(from)) : undefined,
    to ? lt(events.at, new Date(to)) : undefined,
    search ? or(holds(events.type, search), holds(canonical, asStored(search))) : undefined,
  );
}

export async function findEvents(
  db: TenantDb,
  filter: TrailFilter,
  { after, order, limit }: { after: SQL | undefined; order: SQL[]; limit: number },
): Promise<TrailEvent[]> {
  // The planner takes the trail for as short as a run's stream. Given a plain join, it may read all its payloads.
  const payload = db
    .select({ salt: eventPayloads.salt, canonical: eventPayloads.canonical })
    .from(eventPayloads)
    .where(PAYLOAD_OF_EVENT)
    .limit(1)
    .as("payload");
  const rows = await db
    .select({ event: events, salt: payload.salt, canonical: payload.canonical })
    .from(events)
    .leftJoinLateral(payload, sql`true`)
    .where(and(eq(events.stream, db.orgId), matching(filter, payload.canonical), after))
    .orderBy(...order)
    .limit(limit);
  return rows.map((row) => toEvent<OrgEvent>(row));
}

export async function describeEvents(db: TenantDb, found: TrailEvent[]): Promise<TrailEntry[]> {
  const names = await readNames(db, found);
  const emptied = found.filter((event) => !hasPayload(event)).map(({ seq }) => seq);
  const copies =
    emptied.length > 0 ? await db.select().from(erasedCopies).where(inArray(erasedCopies.seq, emptied)) : [];
  const erasedBy = new Map(copies.map((copy) => [copy.seq, copy.erasedBy]));
  return found.map((event) => ({
    event,
    category: CATEGORIES[event.type as OrgEvent["type"]],
    actor: names.actor(event.actor),
    summary: hasPayload(event) ? summarise(event, names) : summariseEmptied(event, erasedBy.get(event.seq)),
    reason: event.payload?.reason ?? null,
  }));
}

import type { Actor } from "@remit/contracts";
import { sql } from "drizzle-orm";
import {
  boolean,
  foreignKey,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  smallint,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { hex, isolated, moment, orgId, refers } from "./columns.ts";
import { tenant } from "./organisations.ts";

// The app role only reads these. It writes through the function append_events.

/** The head of a chain. A run's stream has the run's id, and an organisation's has the organisation's. */
export const streams = pgTable(
  "streams",
  {
    ...tenant,
    id: uuid().notNull(),
    seq: integer().notNull(),
    hash: hex().notNull(),
    sealed: boolean().notNull(),
    /** Sealed, and wholly in the Merkle tree. The signer sets only this, so it never holds a row that a writer needs. */
    logged: boolean().notNull().default(false),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("streams_open")
      .on(t.orgId)
      .where(sql`not logged`),
  ],
);

const position = { orgId: orgId(), stream: uuid().notNull(), seq: integer().notNull() };

export const events = pgTable(
  "events",
  {
    ...position,
    v: smallint().notNull(),
    at: moment().notNull(),
    type: text().notNull(),
    actor: json().$type<Actor>().notNull(),
    payloadHash: hex().notNull(),
    prevHash: hex().notNull(),
    hash: hex().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.stream, t.seq] }),
    refers("events_stream", t, t.stream, streams),
  ],
);

export const eventPayloads = pgTable(
  "event_payloads",
  { ...position, salt: hex().notNull(), canonical: text().notNull() },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.stream, t.seq] }),
    foreignKey({
      name: "event_payloads_event",
      columns: [t.orgId, t.stream, t.seq],
      foreignColumns: [events.orgId, events.stream, events.seq],
    }),
  ],
);

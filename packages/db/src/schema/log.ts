import type { Log } from "@remit/contracts";
import { bigint, integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { amount, bytes, createdAt, isolated, moment } from "./columns.ts";
import { tenant } from "./organisations.ts";

/** The Merkle tree. It has no key to `events`, so that an event's removal leaves a trace. */
export const logLeaves = pgTable(
  "log_leaves",
  {
    ...tenant,
    /** The leaf's index, plus one. */
    position: bigint({ mode: "number" }).notNull(),
    stream: uuid().notNull(),
    seq: integer().notNull(),
    /** The leaf's hash, then that of each full subtree which ends with it, smallest first. */
    hashes: bytes().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.position] }),
    unique("log_leaves_one_an_event").on(t.orgId, t.stream, t.seq),
  ],
);

/** Public keys. A rotation adds one, and so does a new log, because a key's name is its log's origin. */
export const logKeys = pgTable(
  "log_keys",
  {
    ...tenant,
    number: integer().notNull(),
    key: text().notNull(),
    /** Null for the first key. */
    handover: text(),
    createdAt: createdAt(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.number] })],
);

export const checkpoints = pgTable(
  "checkpoints",
  {
    ...tenant,
    number: bigint({ mode: "number" }).notNull(),
    size: amount(),
    note: text().notNull(),
    createdAt: createdAt(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.number] })],
);

export const logStates = pgTable(
  "log_states",
  {
    ...tenant,
    refusal: text(),
    selfCheck: json().$type<Log["self_check"]>(),
    checkDueAt: createdAt(),
    /** A worker has taken the check until then. */
    checkingUntil: moment(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId] })],
);

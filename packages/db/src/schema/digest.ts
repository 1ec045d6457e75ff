import type { Verdict } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { date, index, integer, pgTable, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { amount, isolated, moment, orgId } from "./columns.ts";
import { tenant } from "./organisations.ts";
import { ofRun } from "./runs.ts";

// The digest is what search and the overview read. A worker derives all of it from the ledger and from `usage`.
// It has no key to `runs`, whose check would lock the row that the gateway needs for each model call.

export const digestCursors = pgTable(
  "digest_cursors",
  {
    ...tenant,
    /** That of the last leaf that has been read. */
    position: amount(),
    /** The last event of the trail that is dated before an earlier one, because a clock was set back. */
    lastBackdated: integer().notNull().default(0),
    /** `daily_spend` holds the usage from before this moment. */
    spendUntil: moment()
      .notNull()
      .default(sql`'epoch'`),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId] })],
);

/** What each `tool.decision` was about, in the redacted words of its payload. */
export const searchCalls = pgTable(
  "search_calls",
  {
    ...ofRun,
    seq: integer().notNull(),
    callId: uuid().notNull(),
    teamId: uuid().notNull(),
    at: moment().notNull(),
    tool: text().notNull(),
    verdict: text().$type<Verdict>().notNull(),
    files: text().array().notNull(),
    commands: text().array().notNull(),
    /** Of a denied call, the action that it was denied for. */
    deniedKind: text(),
    deniedTarget: text(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.seq] }),
    index("search_calls_denied")
      .on(t.orgId, t.at)
      .where(sql`denied_kind is not null`),
  ],
);

export type SearchBook = "runs" | "trail";

/** A run or an event of the trail, as hashes by which a search can rule it out without reading it. */
export const searchEntries = pgTable(
  "search_entries",
  {
    orgId: orgId(),
    book: text().$type<SearchBook>().notNull(),
    /** An event's `seq`, or a run's place among the organisation's, from 1. */
    number: integer().notNull(),
    runId: uuid(),
    /** Of an event: the latest time in the trail so far. */
    at: moment(),
    /** Null for a run that is live or very long, which every search reads. */
    keys: integer().array(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.book, t.number] }),
    uniqueIndex("search_entries_of_run")
      .on(t.orgId, t.runId)
      .where(sql`run_id is not null`),
    index("search_entries_by_time")
      .on(t.orgId, t.at, t.number)
      .where(sql`at is not null`),
    index("search_entries_unkeyed")
      .on(t.orgId, t.book, t.number)
      .where(sql`keys is null`),
    // Every search reads the whole pending list, so it is kept short.
    index("search_entries_keys").using("gin", t.keys).with({ gin_pending_list_limit: 256 }),
  ],
);

const ofDay = { orgId: orgId(), day: date().notNull(), teamId: uuid().notNull() };

export const dailyVerdicts = pgTable(
  "daily_verdicts",
  { ...ofDay, verdict: text().$type<Verdict>().notNull(), calls: amount() },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.day, t.teamId, t.verdict] })],
);

export const dailySpend = pgTable(
  "daily_spend",
  { ...ofDay, agentId: uuid().notNull(), model: text().notNull(), costNanoUsd: amount() },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.day, t.teamId, t.agentId, t.model] })],
);

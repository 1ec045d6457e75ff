import type { ErrorCode, ReceiptOutcome } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { hex, id, isolated, moment, orgId, refers } from "./columns.ts";
import { runs } from "./runs.ts";
import { triggers } from "./triggers.ts";

/** One thing that reached a trigger, and what came of it. */
export const receipts = pgTable(
  "receipts",
  {
    orgId: orgId(),
    id: id(),
    triggerId: uuid().notNull(),
    /** Taken once the trigger's turn has come, so that receipts are in the order in which they were judged. */
    createdAt: moment()
      .notNull()
      .default(sql`clock_timestamp()`),
    event: text().notNull(),
    subject: text(),
    /** A digest of what makes two arrivals the same one. Null if it may be tried again. */
    key: hex(),
    /** A digest of the body, where the same key with another body is an error. */
    digest: hex(),
    outcome: text().$type<ReceiptOutcome>().notNull(),
    reason: text().notNull(),
    /** For a refusal. */
    code: text().$type<ErrorCode>(),
    runId: uuid(),
    /** Redacted. It goes when its run is erased, and in any case after a time. */
    payload: text(),
    repeats: integer().notNull().default(0),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("receipts_once").on(t.orgId, t.triggerId, t.key),
    unique("receipts_one_a_run").on(t.orgId, t.runId),
    index("receipts_newest").on(t.orgId, t.triggerId, t.createdAt, t.id),
    index("receipts_ageing")
      .on(t.createdAt)
      .where(sql`payload is not null or run_id is null`),
    refers("receipts_trigger", t, t.triggerId, triggers),
    refers("receipts_run", t, t.runId, runs),
  ],
);

import { incidents, runs, type TenantDb } from "@remit/db";
import { and, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { seenIn } from "./rows.ts";

// An auditor's task quotes the run that it investigates, so the two are kept and erased together.

/** A condition on `runs`, for the auditors' runs that investigated any of these. */
export function investigates(runIds: string[]): SQL {
  return sql`${runs}.id in (select auditor_run_id from ${incidents} where ${inArray(incidents.runId, runIds)})`;
}

/** The ids of the runs whose auditor has not ended. */
export const UNDER_INVESTIGATION = sql`select inquiry.run_id from ${incidents} inquiry
  join ${runs} auditor on auditor.id = inquiry.auditor_run_id where auditor.finished_at is null`;

/** The id of the run that this one investigated, or null. */
export function investigatedBy(runId: SQL | string): SQL {
  return sql`(select inquiry.run_id from ${incidents} inquiry where inquiry.auditor_run_id = ${runId})`;
}

/** A person's note may quote any run of its incident. */
export async function forgetNotesOn(db: TenantDb, runIds: string[]): Promise<void> {
  await db
    .update(incidents)
    .set({ note: null })
    .where(and(isNotNull(incidents.note), seenIn(db, runIds)));
}

import { notes, runs, type TenantDb } from "@remit/db";
import { inArray, type SQL } from "drizzle-orm";
import { countRows } from "../operation/count.ts";

// A note is its run's content, so it goes when that does. `writers` is a condition on `runs`.

function writtenBy(db: TenantDb, writers: SQL): SQL {
  return inArray(notes.runId, db.select({ id: runs.id }).from(runs).where(writers));
}

export function countNotes(db: TenantDb, writers: SQL): Promise<number> {
  return countRows(db, notes, writtenBy(db, writers));
}

export async function eraseNotes(db: TenantDb, writers: SQL): Promise<void> {
  await db.delete(notes).where(writtenBy(db, writers));
}

import { dailySpend, dailyVerdicts, digestCursors, searchCalls, searchEntries, type TenantDb } from "@remit/db";
import { gt, inArray } from "drizzle-orm";
import { countRows } from "../operation/count.ts";
import { lockDigest } from "./cursor.ts";
import { keyRuns } from "./runs.ts";
import { rekeyTrail } from "./trail.ts";

/** Call it under `lockDigest`, once the payloads of the runs and of these events of the trail are gone. */
export async function forgetInDigest(db: TenantDb, runIds: string[], trailSeqs: number[]): Promise<void> {
  await db.delete(searchCalls).where(inArray(searchCalls.runId, runIds));
  await keyRuns(db, runIds);
  await rekeyTrail(db, trailSeqs);
}

/** A new log gives new places to the events after its first `kept`, so a digest that has read any of them starts again. */
export async function rewindDigest(db: TenantDb, kept: number): Promise<void> {
  await lockDigest(db);
  if ((await countRows(db, digestCursors, gt(digestCursors.position, kept))) === 0) return;
  for (const table of [searchCalls, searchEntries, dailyVerdicts, dailySpend, digestCursors]) await db.delete(table);
}

import { publications } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { withdrawApprovals } from "../approvals/close.ts";
import type { Work } from "../operation/transact.ts";
import { lockRun } from "../runs/rows.ts";

/** For a member who is being removed. Approving what they had asked for could only fail. */
export async function withdrawPublicationsOf(work: Work, memberId: string): Promise<void> {
  const waiting = and(eq(publications.requestedBy, memberId), eq(publications.status, "awaiting_approval"));
  const rows = await work.db.select().from(publications).where(waiting).orderBy(publications.runId);
  for (const { runId } of rows) await withdrawApprovals(work, await lockRun(work.db, runId));
}

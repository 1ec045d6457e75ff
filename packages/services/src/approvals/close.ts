import type { ApprovalOutcome } from "@remit/contracts";
import { isLive } from "@remit/core";
import { approvals, toolCalls, type TenantDb } from "@remit/db";
import { and, eq, inArray, type SQL } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { openCall, sealCall } from "../exchanges/calls.ts";
import { systemActor, type Work } from "../operation/transact.ts";
import { publicationWithId } from "../publishing/rows.ts";
import { followApproval } from "../publishing/state.ts";
import { type RunRow, updateRun, workedMs } from "../runs/rows.ts";
import { recordOfApproval } from "./record.ts";

export type ApprovalRow = typeof approvals.$inferSelect;

/** What the agent reads as the call's result. */
const DENIALS: Record<Exclude<ApprovalOutcome, "approved">, string> = {
  denied: "A person denied this call, so it did not run.",
  expired: "This call needed a person's approval, and nobody answered in time, so it did not run.",
  withdrawn: "This call was withdrawn before anyone had decided on it, so it did not run.",
};

export function pendingApprovals(db: TenantDb, run: RunRow, within?: SQL): Promise<ApprovalRow[]> {
  const pending = and(eq(approvals.runId, run.id), eq(approvals.status, "pending"), within);
  return db.select().from(approvals).where(pending).orderBy(approvals.decisionSeq);
}

export function ofExchange(db: TenantDb, run: RunRow, exchangeId: string): SQL {
  const calls = and(eq(toolCalls.runId, run.id), eq(toolCalls.exchangeId, exchangeId));
  return inArray(approvals.callId, db.select({ id: toolCalls.id }).from(toolCalls).where(calls));
}

/** A run awaits approval, with its clock stopped, for as long as it has one pending. */
export async function followApprovals(db: TenantDb, run: RunRow): Promise<void> {
  const status = (await pendingApprovals(db, run)).length > 0 ? "awaiting_approval" : "running";
  if (!isLive(run.status) || status === run.status) return;
  updateRun(db, run, { status, activeMs: workedMs(run), activeSince: status === "running" ? new Date() : null });
}

export async function closeApproval(
  work: Work,
  run: RunRow,
  approval: ApprovalRow,
  outcome: ApprovalOutcome,
  note: string | null = null,
): Promise<void> {
  const { db } = work;
  const { id, callId, inputDigest, publicationId } = approval;
  await db.update(approvals).set({ status: outcome, decidedAt: new Date() }).where(eq(approvals.id, id));
  const theCall = eq(toolCalls.id, callId);
  if (outcome === "approved") await db.update(toolCalls).set({ verdict: "allow" }).where(theCall);
  else if (publicationId) await db.update(toolCalls).set({ verdict: "deny" }).where(theCall);
  else {
    const call = await openCall(work, only(await db.select().from(toolCalls).where(theCall)));
    const denial = DENIALS[outcome] + (note ? ` Their note: ${note}` : "");
    await db
      .update(toolCalls)
      .set({ verdict: "deny", sealed: await sealCall(work, callId, { ...call, denial }) })
      .where(theCall);
  }
  const payload = { approval_id: id, call_id: callId, outcome, input_digest: inputDigest };
  const actor = outcome === "expired" ? systemActor("clock") : undefined;
  recordOfApproval(work, approval, { type: "approval.decided", payload }, actor);
  if (publicationId) await followApproval(work, await publicationWithId(db, publicationId), outcome, note);
  else await followApprovals(db, run);
}

export async function withdrawApprovals(work: Work, run: RunRow, within?: SQL): Promise<void> {
  for (const approval of await pendingApprovals(work.db, run, within))
    await closeApproval(work, run, approval, "withdrawn");
}

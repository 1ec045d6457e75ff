import { approvals, members, runs, voidedVotes, votes } from "@remit/db";
import { and, eq, inArray, isNull, not, or, type SQL, sql } from "drizzle-orm";
import type { Work } from "../operation/transact.ts";
import { lockRun, type RunRow } from "../runs/rows.ts";
import { liveGrants, storeGrant } from "./grants.ts";
import { recordOfApproval } from "./record.ts";

const VOTE_ON_APPROVAL = eq(votes.approvalId, approvals.id);

export const IS_VOIDED = sql<boolean>`exists (select from ${voidedVotes}
  where ${voidedVotes.approvalId} = ${votes.approvalId} and ${voidedVotes.memberId} = ${votes.memberId})`;

async function voidInRun(work: Work, run: RunRow, theirs: SQL | undefined): Promise<number> {
  const { db } = work;
  const grants = run.finishedAt ? [] : await liveGrants(db, run);
  const voted = await db
    .select({ approval: approvals, memberId: votes.memberId })
    .from(approvals)
    .innerJoin(votes, VOTE_ON_APPROVAL)
    .where(and(eq(approvals.runId, run.id), theirs));
  let count = 0;
  for (const { approval, memberId } of voted) {
    const { id, callId, status } = approval;
    const grant = grants.find(({ approval_id }) => approval_id === id);
    if (status === "pending") await db.insert(voidedVotes).values({ approvalId: id, memberId });
    else if (grant) await storeGrant(db, { ...grant, uses_left: 0 });
    else continue;
    recordOfApproval(work, approval, {
      type: "approval.vote_voided",
      payload: { approval_id: id, call_id: callId, member_id: memberId },
    });
    count++;
  }
  return count;
}

/** Takes back the votes that still have force, on what is pending or behind a live grant: a member's, and their tokens'. */
export async function voidVotesOf(work: Work, memberId: string): Promise<number> {
  const { db } = work;
  const voters = db
    .select({ id: members.id })
    .from(members)
    .where(or(eq(members.id, memberId), eq(members.madeBy, memberId)));
  const theirs = and(inArray(votes.memberId, voters), not(IS_VOIDED));
  const live = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(approvals, eq(approvals.runId, runs.id))
    .innerJoin(votes, VOTE_ON_APPROVAL)
    .where(and(or(isNull(runs.finishedAt), eq(approvals.status, "pending")), theirs))
    .groupBy(runs.id);
  let count = 0;
  for (const { id } of live) count += await voidInRun(work, await lockRun(db, id), theirs);
  return count;
}

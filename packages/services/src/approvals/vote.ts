import { type Approval, RemitError, routes } from "@remit/contracts";
import { approvals, votes } from "@remit/db";
import { eq } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { lockRun } from "../runs/rows.ts";
import { closeApproval } from "./close.ts";
import { viewApproval } from "./read.ts";

interface Ballot {
  approval_id: string;
  note?: string | undefined;
}

async function vote(context: Context, ballot: Ballot, approves: boolean): Promise<Approval> {
  const { db, caller, record, redactor } = context;
  const row = found(await db.select().from(approvals).where(eq(approvals.id, ballot.approval_id)), "such approval");
  const run = await lockRun(db, row.runId);
  // Read under the lock, so that of two people racing, the second sees the first's vote.
  const { id, call_id, status, terms, votes: earlier, cannot_decide } = await viewApproval(context, row.id);
  if (status !== "pending") {
    const by = status === "approved" || status === "denied" ? ` by ${earlier.at(-1)?.by.name}` : "";
    throw new RemitError("already_decided", `This approval is already ${status}${by}.`);
  }
  if (cannot_decide) throw new RemitError("forbidden", cannot_decide);

  const note = ballot.note ? redactor.text(ballot.note) : null;
  await db
    .insert(votes)
    .values({ approvalId: id, memberId: caller.member.id, approve: approves, note, createdAt: new Date() });
  record(run, { type: "approval.voted", payload: { approval_id: id, call_id, approve: approves, note } });
  if (!approves) await closeApproval(context, run, row, "denied", note);
  else if (earlier.length + 1 >= terms.quorum) await closeApproval(context, run, row, "approved");
  return viewApproval(context, id);
}

export const approve = defineOperation({ ...routes.approve, handle: (context, ballot) => vote(context, ballot, true) });
export const deny = defineOperation({ ...routes.deny, handle: (context, ballot) => vote(context, ballot, false) });

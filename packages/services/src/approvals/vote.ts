import { type Approval, type GrantRequest, RemitError, routes } from "@remit/contracts";
import { approvals, votes } from "@remit/db";
import { eq } from "drizzle-orm";
import { requireSecondFactor } from "../access/production.ts";
import { found, only } from "../access/scope.ts";
import { holdMaker, holdMembership } from "../members/locks.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import { lockRun, readSpec } from "../runs/rows.ts";
import { closeApproval } from "./close.ts";
import { recordEscalations } from "./deadlines.ts";
import { checkGrant, giveGrant } from "./grants.ts";
import { viewApproval } from "./read.ts";
import { recordOfApproval } from "./record.ts";

interface Ballot {
  approval_id: string;
  note?: string | undefined;
  grant?: GrantRequest | undefined;
}

async function vote(context: Context, ballot: Ballot, approves: boolean): Promise<Approval> {
  const { db, caller, audit } = context;
  const theApproval = eq(approvals.id, ballot.approval_id);
  const { runId } = found(await db.select().from(approvals).where(theApproval), "such approval");
  await holdMembership(context);
  if (caller.personId !== caller.member.id) await holdMaker(context);
  const run = await lockRun(db, runId);
  const row = only(await db.select().from(approvals).where(theApproval));
  // Read under the lock, so that of two people racing, the second sees the first's vote.
  const { id, call_id, status, terms, votes: earlier, production, cannot_decide } = await viewApproval(context, row.id);
  if (status !== "pending") {
    const by = status === "approved" || status === "denied" ? ` by ${earlier.at(-1)?.by.name}` : "";
    throw new RemitError("already_decided", `This approval is already ${status}${by}.`);
  }
  if (cannot_decide) throw new RemitError("forbidden", cannot_decide);
  if (approves && production) requireSecondFactor(caller, "Approving for production");

  const { grant } = ballot;
  if (grant && row.publicationId) throw new RemitError("invalid_input", "Publishing is approved once, with no grant.");
  const redactor = await redactorOfRun(context, (await readSpec(db, run.id)).spec);
  const reach = grant && (await checkGrant({ ...context, redactor }, row, grant));
  const note = ballot.note ? redactor.text(ballot.note) : null;
  await recordEscalations(context, row);
  const cast = { approve: approves, note };
  await db
    .insert(votes)
    .values({ approvalId: id, memberId: caller.member.id, ...cast, grantRequest: grant, createdAt: new Date() });
  recordOfApproval(context, row, {
    type: "approval.voted",
    payload: { approval_id: id, call_id, ...cast, ...(grant && { grant }) },
  });
  if (!row.publicationId)
    audit({
      type: "approval.answered",
      payload: { run_id: run.id, approval_id: id, approve: approves, ...(note && { reason: note }) },
    });
  if (!approves) await closeApproval(context, run, row, "denied", note);
  else if (earlier.length + 1 >= terms.quorum) {
    await closeApproval(context, run, row, "approved");
    if (reach) await giveGrant(context, run, row, reach, [...earlier.map((one) => one.grant), grant]);
  }
  return viewApproval(context, id);
}

export const approve = defineOperation({ ...routes.approve, handle: (context, ballot) => vote(context, ballot, true) });
export const deny = defineOperation({ ...routes.deny, handle: (context, ballot) => vote(context, ballot, false) });

import { approvals } from "@remit/db";
import { eq } from "drizzle-orm";
import { systemActor, type Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import type { RunRow } from "../runs/rows.ts";
import { type ApprovalRow, closeApproval, pendingApprovals } from "./close.ts";
import { recordOfApproval } from "./record.ts";

/** Who may vote follows the clock. This only puts on record that they could. */
export async function recordEscalations(work: Work, approval: ApprovalRow): Promise<void> {
  const { id, callId, terms, createdAt, expiresAt, escalated } = approval;
  const waitedMs = Math.min(Date.now(), +expiresAt - 1) - +createdAt;
  const due = (terms.escalations ?? []).filter(({ after_ms }) => after_ms <= waitedMs);
  if (due.length <= escalated) return;
  await work.db.update(approvals).set({ escalated: due.length }).where(eq(approvals.id, id));
  const to = [...new Set(due.slice(escalated).flatMap((escalation) => escalation.to))];
  recordOfApproval(
    work,
    approval,
    { type: "approval.escalated", payload: { approval_id: id, call_id: callId, to } },
    systemActor("clock"),
  );
}

/** When a pending approval next escalates, or else expires. */
export function nextDeadline({ terms, createdAt, expiresAt }: ApprovalRow): Date {
  const coming = (terms.escalations ?? []).map(({ after_ms }) => +createdAt + after_ms).filter((at) => at > Date.now());
  return new Date(Math.min(+expiresAt, ...coming));
}

/** Escalates and expires a run's approvals as their times come. An expiry may tell the run to stop. */
export async function keepDeadlines(work: Work, run: RunRow): Promise<void> {
  let stops = false;
  for (const approval of await pendingApprovals(work.db, run)) {
    await recordEscalations(work, approval);
    if (approval.expiresAt > new Date()) continue;
    await closeApproval(work, run, approval, "expired");
    stops ||= approval.terms.on_expiry === "stop";
  }
  if (!stops) return;
  const message =
    "Nobody answered an approval in time, so the run was stopped. Its work is kept, and it can be continued.";
  await requestStop(work, run, { code: "approval_expired", message });
}

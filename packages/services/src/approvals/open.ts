import { approvals } from "@remit/db";
import { only } from "../access/scope.ts";
import type { Work } from "../operation/transact.ts";
import type { ApprovalRow } from "./close.ts";
import { recordOfApproval } from "./record.ts";

type Asked = Omit<typeof approvals.$inferInsert, "status" | "createdAt" | "expiresAt">;

/** Asks people about a call whose decision has been recorded. */
export async function openApproval(work: Work, asked: Asked): Promise<ApprovalRow> {
  const [{ callId, terms }, createdAt] = [asked, new Date()];
  const expiresAt = new Date(createdAt.getTime() + terms.expires_in_ms);
  const values = { ...asked, status: "pending" as const, createdAt, expiresAt };
  const approval = only(await work.db.insert(approvals).values(values).returning());
  recordOfApproval(work, approval, {
    type: "approval.requested",
    payload: { approval_id: approval.id, call_id: callId, terms, expires_at: expiresAt.toISOString() },
  });
  return approval;
}

import type { ApprovalOutcome, PublicationOutcome, PullRequest } from "@remit/contracts";
import { capText } from "@remit/core";
import { publications, type TenantDb } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { Work } from "../operation/transact.ts";
import { idsOf, type PublicationRow, updatePublication } from "./rows.ts";

// The steps of a publication. Each needs its run to be locked.

const MAX_PROBLEM = 2000;

const REFUSALS: Record<Exclude<ApprovalOutcome, "approved">, [PublicationOutcome, string]> = {
  denied: ["denied", "A person denied it."],
  expired: ["denied", "It needed a person's approval, and nobody answered in time."],
  withdrawn: ["withdrawn", "It was withdrawn before anyone had decided."],
};

export function storable({ redactor }: Work, problem: string): string {
  return capText(redactor.text(problem), MAX_PROBLEM);
}

export async function addPublication(
  { db, redactor }: Pick<Work, "db" | "redactor">,
  runId: string,
  requestedBy: string,
  title: string | undefined,
): Promise<PublicationRow> {
  // The time under the run's lock, and not the transaction's, so that the latest is the last.
  const values = { runId, requestedBy, title: title && redactor.text(title), createdAt: sql`clock_timestamp()` };
  return only(
    await db
      .insert(publications)
      .values({ ...values, status: "waiting" })
      .returning(),
  );
}

/** For a run that is ending. A worker then passes its publication through the gate. */
export async function wakePublication(db: TenantDb, runId: string): Promise<void> {
  const waiting = and(eq(publications.runId, runId), eq(publications.status, "waiting"));
  await db
    .update(publications)
    .set({ dueAt: sql`now()` })
    .where(waiting);
}

export async function letThrough(db: TenantDb, row: PublicationRow): Promise<void> {
  await db
    .update(publications)
    .set({ status: "publishing", dueAt: sql`now()` })
    .where(eq(publications.id, row.id));
  row.status = "publishing";
}

/** It locks the organisation's stream, so it comes last in its transaction. */
export async function finishPublication(
  work: Work,
  row: PublicationRow,
  status: PublicationOutcome,
  { problem: why, pullRequest = null }: { problem?: string; pullRequest?: PullRequest | null },
): Promise<void> {
  const problem = why === undefined ? null : storable(work, why);
  work.audit({ type: "publish.finished", payload: { ...idsOf(row), status, pull_request: pullRequest, problem } });
  const lastSeq = await work.flush({ id: work.db.orgId });
  const ended = { firstSeq: row.firstSeq ?? lastSeq, lastSeq, dueAt: null, leaseId: null, finishedAt: new Date() };
  await updatePublication(work.db, row, { status, problem, pullRequest, ...ended });
}

export function followApproval(
  work: Work,
  row: PublicationRow,
  outcome: ApprovalOutcome,
  note: string | null,
): Promise<void> {
  if (outcome === "approved") return letThrough(work.db, row);
  const [status, problem] = REFUSALS[outcome];
  return finishPublication(work, row, status, { problem: note ? `${problem} Their note: ${note}` : problem });
}

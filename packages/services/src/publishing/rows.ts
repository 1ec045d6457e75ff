import type { Publication } from "@remit/contracts";
import { approvals, members, publications, type TenantDb } from "@remit/db";
import { and, desc, eq, inArray } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";

export type PublicationRow = typeof publications.$inferSelect;

/** Signalled when a publication has become due. */
export const PUBLISH_TOPIC = "publications";

/** The same for every request, so that a later one finds what an earlier one pushed. */
export function branchOf(runId: string): string {
  return `remit/${runId}`;
}

/** What every event of a publication begins with. */
export function idsOf({ id, runId }: PublicationRow): { run_id: string; publication_id: string } {
  return { run_id: runId, publication_id: id };
}

export async function publicationWithId(db: TenantDb, id: string): Promise<PublicationRow> {
  return only(await db.select().from(publications).where(eq(publications.id, id)));
}

/** Newest first. */
export function publicationsOf(db: TenantDb, runId: string): Promise<PublicationRow[]> {
  return db.select().from(publications).where(eq(publications.runId, runId)).orderBy(desc(publications.createdAt));
}

/** Changes a publication whose run is locked, and the row in hand with it. */
export async function updatePublication(
  db: TenantDb,
  row: PublicationRow,
  changes: Partial<PublicationRow>,
): Promise<void> {
  await db.update(publications).set(changes).where(eq(publications.id, row.id));
  Object.assign(row, changes);
}

/** The latest publication of each of the runs that has one. */
export async function latestPublications(db: TenantDb, runIds: string[]): Promise<Publication[]> {
  const rows = await db
    .select({ row: publications, by: PERSON, approvalId: approvals.id })
    .from(publications)
    .innerJoin(members, eq(members.id, publications.requestedBy))
    .leftJoin(approvals, and(eq(approvals.runId, publications.runId), eq(approvals.publicationId, publications.id)))
    .where(inArray(publications.runId, runIds))
    .orderBy(publications.createdAt);
  return [...new Map(rows.map((one) => [one.row.runId, one])).values()].map(({ row, by, approvalId }) => ({
    id: row.id,
    run_id: row.runId,
    status: row.status,
    requested_by: by,
    approval_id: approvalId,
    pushed: row.commit === null ? null : { branch: branchOf(row.runId), commit: row.commit },
    pull_request: row.pullRequest,
    problem: row.problem,
    created_at: row.createdAt.toISOString(),
    finished_at: row.finishedAt?.toISOString() ?? null,
  }));
}

import { manifests, type TenantDb } from "@remit/db";
import { and, eq, inArray } from "drizzle-orm";

/** One that a person has decided on is the repository's, and outlives the run that found it. */
export async function forgetManifestsOf(db: TenantDb, runIds: string[]): Promise<void> {
  await db.delete(manifests).where(and(inArray(manifests.runId, runIds), eq(manifests.status, "pending")));
}

export async function purgeManifests(db: TenantDb, repositoryId: string): Promise<void> {
  await db.delete(manifests).where(eq(manifests.repositoryId, repositoryId));
}

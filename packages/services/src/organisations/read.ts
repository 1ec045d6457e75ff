import type { Organisation } from "@remit/contracts";
import { organisations, policies, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { Access } from "../operation/transact.ts";

export type OrganisationRow = typeof organisations.$inferSelect;

export async function organisationRow(db: TenantDb): Promise<OrganisationRow> {
  return only(await db.select().from(organisations));
}

export async function readOrganisation(db: TenantDb): Promise<Organisation> {
  const { row, baseline } = only(
    await db
      .select({ row: organisations, baseline: policies.name })
      .from(organisations)
      .leftJoin(policies, eq(policies.baseline, true)),
  );
  return {
    id: row.id,
    slug: row.slug,
    name: row.name,
    allow_new_repositories: row.allowNewRepositories,
    baseline_policy: baseline,
    closed_at: row.closedAt?.toISOString() ?? null,
  };
}

/** The organisation's slug, and the address of its pages. */
export async function homeOf({ db, platform }: Access): Promise<{ org: string; home: string }> {
  const { slug } = await organisationRow(db);
  return { org: slug, home: `${platform.settings.publicUrl}/${slug}` };
}

export async function pageOfRun(work: Access, runId: string): Promise<string> {
  return `${(await homeOf(work)).home}/runs/${runId}`;
}

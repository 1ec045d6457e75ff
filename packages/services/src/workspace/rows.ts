import type { Manifest, RunSource } from "@remit/contracts";
import { manifests, members, repositories } from "@remit/db";
import { and, eq, getTableColumns, type SQL } from "drizzle-orm";
import { visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import type { Context } from "../operation/define.ts";
import type { RepositoryRow } from "../repositories/save.ts";

export function addressOf(source: RunSource): string {
  return source.kind === "url" ? source.url : "";
}

/** The manifests that count for a run's source: those of the same record at the same address. */
export function ofSource(source: RunSource): SQL | undefined {
  return and(eq(manifests.repositoryId, source.repository_id), eq(manifests.url, addressOf(source)));
}

export function trustsText({ url, textTrustedFor }: Pick<RepositoryRow, "url" | "textTrustedFor">): boolean {
  return url !== null && url === textTrustedFor;
}

export async function findManifests(
  { db, caller }: Context,
  where: SQL | undefined,
  { order = [], limit = 1 }: { order?: SQL[]; limit?: number } = {},
): Promise<Manifest[]> {
  const { files: _files, effects: _effects, ...light } = getTableColumns(manifests);
  const rows = await db
    .select({
      row: light,
      repository: { id: repositories.id, name: repositories.name, team_id: repositories.teamId },
      by: PERSON,
    })
    .from(manifests)
    .innerJoin(repositories, eq(repositories.id, manifests.repositoryId))
    .leftJoin(members, eq(members.id, manifests.decidedBy))
    .where(and(visible(caller, "repositories:read", repositories.teamId, repositories.sharedWith), where))
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ row, repository, by }) => ({
    id: row.id,
    repository,
    url: row.url || null,
    digest: row.digest,
    status: row.status,
    commit: row.commit,
    run_id: row.runId,
    captured_at: row.createdAt.toISOString(),
    files: row.fileCount,
    executes: row.executes,
    decided: by && row.decidedAt && { by, at: row.decidedAt.toISOString() },
  }));
}

import { type Manifest, routes } from "@remit/contracts";
import { can } from "@remit/core";
import { configChanges } from "@remit/core/workspace";
import { manifests, repositories, runs } from "@remit/db";
import { and, desc, eq, lt, ne } from "drizzle-orm";
import { authorise, found, only } from "../access/scope.ts";
import { allowance } from "../operation/allowance.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { findManifests } from "./rows.ts";

export async function viewManifest(context: Context, id: string): Promise<Manifest> {
  return found(await findManifests(context, eq(manifests.id, id)), "such manifest");
}

/** They are what a run fetched or was sent, so other teams that share the repository do not see them. */
async function mayReadFiles({ db, caller }: Context, { runId }: { runId: string }, owner: string): Promise<boolean> {
  const { teamId } = only(await db.select({ teamId: runs.teamId }).from(runs).where(eq(runs.id, runId)));
  return [owner, teamId].some((team) => can(caller.grants, "runs:read", team));
}

export const listManifests = defineOperation({
  ...routes.listManifests,
  async handle(context, { repository, status, ...query }) {
    const paging = newestFirst(query, manifests);
    const where = and(
      repository ? eq(repositories.name, repository) : undefined,
      status && eq(manifests.status, status),
      paging.after,
    );
    const rows = await findManifests(context, where, paging);
    return paging.page(rows, ({ captured_at, id }) => ({ createdAt: new Date(captured_at), id }));
  },
});

export const getManifest = defineOperation({
  ...routes.getManifest,
  async handle(context, { manifest_id }) {
    const { db, caller } = context;
    const manifest = await viewManifest(context, manifest_id);
    const row = only(await db.select().from(manifests).where(eq(manifests.id, manifest.id)));
    const { team_id: owner } = manifest.repository;
    if (!(await mayReadFiles(context, row, owner))) authorise(caller, "runs:read", owner);
    const [last] = await db
      .select()
      .from(manifests)
      .where(
        and(
          eq(manifests.repositoryId, row.repositoryId),
          eq(manifests.url, row.url),
          eq(manifests.status, "approved"),
          ne(manifests.id, row.id),
          row.status === "approved" && row.decidedAt ? lt(manifests.decidedAt, row.decidedAt) : undefined,
        ),
      )
      .orderBy(desc(manifests.decidedAt))
      .limit(1);
    const before = last && (await mayReadFiles(context, last, owner)) ? last : undefined;
    const comparing = allowance("Comparing the configurations", "Change less of it at a time.");
    return {
      ...manifest,
      compared_with: before ? { id: before.id, digest: before.digest } : null,
      changes: comparing(() => configChanges(before?.files ?? [], row.files)),
      effects: row.effects,
    };
  },
});

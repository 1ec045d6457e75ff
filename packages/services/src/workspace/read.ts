import { type Manifest, routes } from "@remit/contracts";
import { configChanges } from "@remit/core/workspace";
import { manifests, repositories } from "@remit/db";
import { and, desc, eq, lt, ne } from "drizzle-orm";
import { authorise, found, only } from "../access/scope.ts";
import { allowance } from "../operation/allowance.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { findManifests } from "./rows.ts";

export async function viewManifest(context: Context, id: string): Promise<Manifest> {
  return found(await findManifests(context, eq(manifests.id, id)), "such manifest");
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
    // It holds the repository's content, which otherwise shows only in runs.
    authorise(caller, "runs:read");
    const row = only(await db.select().from(manifests).where(eq(manifests.id, manifest.id)));
    const [before] = await db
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
    const comparing = allowance("Comparing the configurations", "Change less of it at a time.");
    return {
      ...manifest,
      compared_with: before ? { id: before.id, digest: before.digest } : null,
      changes: comparing(() => configChanges(before?.files ?? [], row.files)),
      effects: row.effects,
    };
  },
});

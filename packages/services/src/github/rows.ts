import { NOW } from "../operation/clock.ts";
import { githubApps, type githubEvents, githubReplies, runs, type TenantDb } from "@remit/db";
import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { isErased } from "../forgetting/erased.ts";
import type { Binding } from "../secrets/binding.ts";

export type EventRow = typeof githubEvents.$inferSelect;
export type ReplyRow = typeof githubReplies.$inferSelect;

/** Signalled when an App has something due. */
export const GITHUB_TOPIC = "github";

export const eventBinding = (id: string): Binding => ({ purpose: "github_event", row: id });

export async function noteApp(
  db: TenantDb,
  connectionId: string,
  news: { slug: string } | { lastEventAt: Date },
): Promise<void> {
  await db
    .insert(githubApps)
    .values({ connectionId, ...news })
    .onConflictDoUpdate({ target: [githubApps.orgId, githubApps.connectionId], set: news });
}

/** For runs that are ending or being erased. */
export async function wakeReplies(db: TenantDb, runIds: string[]): Promise<void> {
  await db.update(githubReplies).set({ dueAt: NOW }).where(inArray(githubReplies.runId, runIds));
}

/** For those of the chosen runs that are erased already, while their words still stand. */
export async function wakeRepliesOfErased(db: TenantDb, chosen: SQL): Promise<void> {
  const erased = db
    .select({ id: runs.id })
    .from(runs)
    .where(and(chosen, isErased(sql`${runs}.id`)));
  const standing = and(inArray(githubReplies.runId, erased), eq(githubReplies.shownErased, false));
  await db.update(githubReplies).set({ dueAt: NOW }).where(standing);
}

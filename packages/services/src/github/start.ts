import { NOW } from "../operation/clock.ts";
import { githubReplies, repositories, type TenantDb } from "@remit/db";
import { and, eq, gt, inArray, isNotNull, ne, sql } from "drizzle-orm";
import { usableBy } from "../access/scope.ts";
import { countRows } from "../operation/count.ts";
import type { Work } from "../operation/transact.ts";
import type { Occasion } from "../triggers/occasion.ts";
import { receive } from "../triggers/receive.ts";
import type { TriggerRow } from "../triggers/rows.ts";
import type { Findings } from "./inquire.ts";
import type { Happening } from "./read.ts";

function occasionOf({ event, key, repository, number, payload }: Happening): Occasion {
  return { event, key, payload, subject: number ? `${repository.full_name}#${number}` : repository.full_name };
}

/** Under a key of its own, so that the event can still start a run if it is redelivered once the cause has gone. */
export async function ignore(work: Work, trigger: TriggerRow, happening: Happening, reason: string): Promise<void> {
  await receive(work, trigger.id, { ...occasionOf(happening), key: `${happening.key}/${reason}`, ignored: reason });
}

/** The address as the team has registered it, so that its holds and policies bear on the run. */
async function registered(db: TenantDb, teamId: string, url: string): Promise<string> {
  const bare = url.toLowerCase().replace(/\.git$/, "");
  const spelled = inArray(sql`lower(${repositories.url})`, [bare, `${bare}/`, `${bare}.git`]);
  const [row] = await db
    .select()
    .from(repositories)
    .where(and(usableBy(teamId, repositories), spelled))
    .orderBy(isNotNull(repositories.archivedAt), repositories.createdAt)
    .limit(1);
  return row?.url ?? url;
}

/** Offers a pull request's head to a trigger. A run that starts has its reply from the same commit on. */
export async function start(
  work: Work,
  trigger: TriggerRow,
  connectionId: string,
  happening: Happening,
  { pull: { number, head, updated_at }, payload }: Findings,
): Promise<void> {
  const { db } = work;
  const { id: repositoryId, clone_url: url } = happening.repository;
  const asOf = new Date(updated_at);
  // GitHub does not send events in order.
  const later = and(
    eq(githubReplies.triggerId, trigger.id),
    eq(githubReplies.repositoryId, repositoryId),
    eq(githubReplies.pullRequest, number),
    ne(githubReplies.commit, head.sha),
    gt(githubReplies.asOf, asOf),
  );
  if ((await countRows(db, githubReplies, later)) > 0) {
    return ignore(work, trigger, happening, "A later commit of the pull request has had a run already.");
  }
  // Not `head.repo.fork`, since the base repository may be a fork itself.
  const untrusted = head.repo?.id !== repositoryId;
  const { receipt, repeated } = await receive(work, trigger.id, {
    ...occasionOf(happening),
    payload,
    source: { url: await registered(db, trigger.teamId, url), ref: head.sha, branch: head.ref, untrusted },
    note: untrusted ? `It comes from a ${head.repo ? "fork" : "fork that has been deleted"}.` : undefined,
  });
  if (repeated || !receipt.runId) return;
  const about = { repositoryId, url, pullRequest: number, commit: head.sha, asOf, dueAt: NOW };
  await db.insert(githubReplies).values({ runId: receipt.runId, triggerId: trigger.id, connectionId, ...about });
}

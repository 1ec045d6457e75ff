import { type Overview, type Permission } from "@remit/contracts";
import { can } from "@remit/core";
import { incidents, manifests, notes, repositories, runs } from "@remit/db";
import { and, count, desc, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { only, visible } from "../access/scope.ts";
import { countWaiting } from "../approvals/inbox.ts";
import { NOT_A_DRILL } from "../drills/stand-ins.ts";
import { readableIncidents } from "../incidents/read.ts";
import { countRows } from "../operation/count.ts";
import type { Context } from "../operation/define.ts";
import { countOpenReviews } from "../reviews/read.ts";
import { findRuns, shortTask } from "../runs/read.ts";
import { readable } from "../runs/rows.ts";

const LIVE_SHOWN = 5;

async function countManifests({ db, caller }: Context): Promise<number> {
  const rows = await db
    .select({ rows: count() })
    .from(manifests)
    .innerJoin(repositories, eq(repositories.id, manifests.repositoryId))
    .where(and(eq(manifests.status, "pending"), visible(caller, "repositories:trust", repositories.teamId)));
  return only(rows).rows;
}

/** One of the whole organisation has no team, and so counts only for someone who may resolve any. */
function resolvableBy(caller: Caller): SQL | undefined {
  return and(readableIncidents(caller), visible(caller, "incidents:manage", incidents.teamId));
}

/** What waits for something that this caller may do. */
export async function attentionOf(context: Context): Promise<Overview["needs_you"]> {
  const { db, caller } = context;
  const ifAllowed = (permission: Permission, counted: () => Promise<number>): Promise<number> | 0 =>
    can(caller.grants, permission) ? counted() : 0;
  const waitingNotes = and(eq(notes.status, "waiting"), visible(caller, "notes:manage", notes.teamId));
  return {
    approvals: await ifAllowed("approvals:decide", async () => (await countWaiting(context)).mine),
    incidents: await ifAllowed("incidents:manage", () =>
      countRows(db, incidents, and(isNull(incidents.resolvedAt), resolvableBy(caller))),
    ),
    trust_reviews: await ifAllowed("repositories:trust", () => countManifests(context)),
    notes: await ifAllowed("notes:manage", () => countRows(db, notes, waitingNotes)),
    access_reviews: await ifAllowed("reviews:sign", () => countOpenReviews(db)),
  };
}

export async function liveRunsOf(context: Context): Promise<Overview["live"]> {
  // Spelled out, so that no plan is kept which was made for a common status.
  const live = sql`${runs.status} in ('queued', 'preparing', 'running', 'awaiting_approval')`;
  const rows = await context.db
    .select({ id: runs.id, status: runs.status })
    .from(runs)
    .where(and(live, NOT_A_DRILL, readable(context)))
    .orderBy(desc(runs.createdAt), desc(runs.id));
  const having = (status: string): number => rows.filter((row) => row.status === status).length;
  const ids = rows.slice(0, LIVE_SHOWN).map(({ id }) => id);
  const order = [desc(runs.createdAt), desc(runs.id)];
  const newest = ids.length > 0 ? await findRuns(context, inArray(runs.id, ids), order, LIVE_SHOWN) : [];
  return {
    queued: having("queued"),
    preparing: having("preparing"),
    running: having("running"),
    awaiting_approval: having("awaiting_approval"),
    newest: newest.map((run) => ({ ...run, task: shortTask(run.task) })),
  };
}

import { routes } from "@remit/contracts";
import { whyCannotVote } from "@remit/core";
import { approvals, members, publications, runs, votes } from "@remit/db";
import { and, desc, eq, exists, gt, not, type SQL, sql } from "drizzle-orm";
import { NOT_A_DRILL } from "../drills/stand-ins.ts";
import { PERSON_ID } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { uuids } from "../operation/lists.ts";
import { newestFirst } from "../operation/paging.ts";
import { readable } from "../runs/rows.ts";
import {
  findApprovals,
  PUBLICATION_OF_APPROVAL,
  REQUESTER_ID,
  REQUESTER_OF_PUBLICATION,
  requesters,
  voterOf,
} from "./read.ts";

const MOST_COUNTED = 1000;

/** An approval is expired from its deadline on, whether or not that has been recorded yet. */
function isWaiting(): SQL {
  return sql`(${eq(approvals.status, "pending")} and ${gt(approvals.expiresAt, new Date())})`;
}

function votedOn({ db, caller }: Context): SQL {
  const own = and(eq(votes.approvalId, approvals.id), eq(votes.memberId, caller.member.id));
  return exists(db.select({ id: votes.approvalId }).from(votes).where(own));
}

async function waiting(context: Context): Promise<{ all: number; mine: string[] }> {
  const rows = await context.db
    .select({
      id: approvals.id,
      terms: approvals.terms,
      createdAt: approvals.createdAt,
      teamId: runs.teamId,
      startedBy: PERSON_ID,
      requestedBy: REQUESTER_ID,
      voted: votedOn(context).mapWith(Boolean),
    })
    .from(approvals)
    .innerJoin(runs, eq(runs.id, approvals.runId))
    .innerJoin(members, eq(members.id, runs.startedBy))
    .leftJoin(publications, PUBLICATION_OF_APPROVAL)
    .leftJoin(requesters, REQUESTER_OF_PUBLICATION)
    .where(and(readable(context), isWaiting()))
    .orderBy(desc(approvals.createdAt))
    .limit(MOST_COUNTED);
  if (rows.length === 0) return { all: 0, mine: [] };
  const voter = await voterOf(context);
  const mine = rows.filter(
    ({ voted, createdAt, ...row }) =>
      !voted && !whyCannotVote(voter, { ...row, voted: [], waitedMs: Date.now() - +createdAt }),
  );
  return { all: rows.length, mine: mine.map(({ id }) => id) };
}

export async function countWaiting(context: Context): Promise<{ mine: number; all: number }> {
  const { all, mine } = await waiting(context);
  return { mine: mine.length, all };
}

export const countApprovals = defineOperation({ ...routes.countApprovals, handle: countWaiting });

/** Those that wait for the caller, and those on which the caller has voted. */
async function ofCaller(context: Context, status: "pending" | "decided" | "all"): Promise<SQL> {
  const mine = uuids(status === "decided" ? [] : (await waiting(context)).mine);
  if (status === "pending") return sql`${approvals.id} = any(${mine})`;
  const voted = sql`select approval_id from ${votes} where member_id = ${context.caller.member.id}`;
  return sql`${approvals.id} in (${status === "all" ? sql`${voted} union all select unnest(${mine})` : voted})`;
}

export const listApprovals = defineOperation({
  ...routes.listApprovals,
  async handle(context, { status, run_id, whose, ...query }) {
    const paging = newestFirst(query, approvals);
    const byStatus = { pending: isWaiting(), decided: not(isWaiting()), all: undefined }[status];
    const mine = whose === "mine" ? await ofCaller(context, status) : undefined;
    const ofRuns = run_id ? eq(approvals.runId, run_id) : NOT_A_DRILL;
    // The page is chosen first. With all that an approval is joined to, the planner would rather read them all and sort.
    const chosen = await context.db
      .select({ id: approvals.id, createdAt: approvals.createdAt })
      .from(approvals)
      .innerJoin(runs, eq(runs.id, approvals.runId))
      .where(and(readable(context), byStatus, mine, ofRuns, paging.after))
      .orderBy(...paging.order)
      .limit(paging.limit);
    const { items, next_cursor } = paging.page(chosen, (row) => row);
    if (items.length === 0) return { items: [], next_cursor };
    // By ids alone and in no order, one plan serves every page. Making a new one takes longer than running it.
    const ids = items.map(({ id }) => id);
    const views = await findApprovals(context, sql`${approvals.id} = any(${uuids(ids)})`, [], ids.length);
    views.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    // One may have been decided since it was chosen.
    return { items: views.filter((view) => status !== "pending" || view.status === "pending"), next_cursor };
  },
});

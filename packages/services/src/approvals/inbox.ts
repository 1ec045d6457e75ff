import { DRILL_STAND_IN, routes } from "@remit/contracts";
import { whyCannotVote } from "@remit/core";
import { approvals, members, publications, runs, votes } from "@remit/db";
import { and, desc, eq, exists, gt, inArray, ne, not, or, type SQL, sql } from "drizzle-orm";
import { PERSON_ID } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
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

export const countApprovals = defineOperation({
  ...routes.countApprovals,
  async handle(context) {
    const { all, mine } = await waiting(context);
    return { mine: mine.length, all };
  },
});

export const listApprovals = defineOperation({
  ...routes.listApprovals,
  async handle(context, { status, run_id, whose, ...query }) {
    const paging = newestFirst(query, approvals);
    const byStatus = { pending: isWaiting(), decided: not(isWaiting()), all: undefined }[status];
    const mine =
      whose === "mine"
        ? or(inArray(approvals.id, (await waiting(context)).mine), status === "pending" ? undefined : votedOn(context))
        : undefined;
    const ofRuns = run_id ? eq(approvals.runId, run_id) : ne(runs.agentId, DRILL_STAND_IN.id);
    const where = and(byStatus, mine, ofRuns, paging.after);
    const rows = await findApprovals(context, where, paging.order, paging.limit);
    return paging.page(rows, ({ created_at, id }) => ({ createdAt: new Date(created_at), id }));
  },
});

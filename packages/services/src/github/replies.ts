import { NOW } from "../operation/clock.ts";
import { type GitHubReply, routes, type RunStatus } from "@remit/contracts";
import { githubReplies, runs } from "@remit/db";
import { and, eq, isNotNull, type SQL } from "drizzle-orm";
import { authorise, found, visible } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { mapPage, newestFirst } from "../operation/paging.ts";
import { readableTrigger, type TriggerRow } from "../triggers/rows.ts";
import { type ReplyRow } from "./rows.ts";
import { phaseOf } from "./wording.ts";

interface Found {
  row: ReplyRow;
  status: RunStatus;
}

function view({ row, status }: Found): GitHubReply {
  const page = row.url.replace(/(\.git)?\/?$/, "");
  const settled = row.problem ? "failed" : "written";
  return {
    run_id: row.runId,
    created_at: row.createdAt.toISOString(),
    pull_request: `${new URL(page).pathname.slice(1)}#${row.pullRequest}`,
    url: `${page}/pull/${row.pullRequest}${row.commentId ? `#issuecomment-${row.commentId}` : ""}`,
    commit: row.commit,
    status: row.shown === phaseOf(status) ? settled : "waiting",
    problem: row.problem,
  };
}

/** A trigger that has moved to another team leaves its runs behind. */
function findReplies(
  { db, caller }: Context,
  trigger: TriggerRow,
  where: SQL | undefined,
  { order, limit }: { order: SQL[]; limit: number } = { order: [], limit: 1 },
): Promise<Found[]> {
  return db
    .select({ row: githubReplies, status: runs.status })
    .from(githubReplies)
    .innerJoin(runs, eq(runs.id, githubReplies.runId))
    .where(and(eq(githubReplies.triggerId, trigger.id), visible(caller, "runs:read", runs.teamId), where))
    .orderBy(...order)
    .limit(limit);
}

export const listReplies = defineOperation({
  ...routes.listReplies,
  async handle(context, { name, run_id, only, ...query }) {
    const paging = newestFirst(query, { createdAt: githubReplies.createdAt, id: githubReplies.runId });
    const where = and(
      paging.after,
      run_id ? eq(githubReplies.runId, run_id) : undefined,
      only && isNotNull(githubReplies.problem),
    );
    const rows = await findReplies(context, await readableTrigger(context, name), where, paging);
    return mapPage(
      paging.page(rows, ({ row }) => ({ createdAt: row.createdAt, id: row.runId })),
      view,
    );
  },
});

export const retryReply = defineOperation({
  ...routes.retryReply,
  async handle(context, { name, run_id }) {
    const trigger = await readableTrigger(context, name);
    authorise(context.caller, "triggers:write", trigger.teamId);
    const theReply = eq(githubReplies.runId, run_id);
    const { row, status } = found(await findReplies(context, trigger, theReply), "such reply");
    const afresh = { shown: null, problem: null, attempts: 0 };
    await context.db
      .update(githubReplies)
      .set({ ...afresh, dueAt: NOW })
      .where(theReply);
    return view({ row: { ...row, ...afresh }, status });
  },
});

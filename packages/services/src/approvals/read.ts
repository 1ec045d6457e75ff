import { type Approval, type ApprovalStatus, routes, type RunPayload } from "@remit/contracts";
import { type Voter, whyCannotVote } from "@remit/core";
import {
  agents,
  approvals,
  eventPayloads,
  members,
  publications,
  repositories,
  runs,
  runTasks,
  teams,
  toolCalls,
  triggers,
  votes,
} from "@remit/db";
import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { isProductionAgent } from "../access/production.ts";
import { found } from "../access/scope.ts";
import { openCall } from "../exchanges/calls.ts";
import { isErased, taskOf } from "../forgetting/erased.ts";
import { PERSON, PERSON_ID } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { shortTask } from "../runs/read.ts";
import { readable } from "../runs/rows.ts";
import type { ApprovalRow } from "./close.ts";
import { IS_VOIDED } from "./void.ts";

export const DECISION_OF_APPROVAL = and(
  eq(
    eventPayloads.stream,
    sql`case when ${approvals.publicationId} is null then ${approvals.runId} else ${approvals.orgId} end`,
  ),
  eq(eventPayloads.seq, approvals.decisionSeq),
);

export const requesters = alias(members, "requesters");
export const PUBLICATION_OF_APPROVAL = eq(publications.id, approvals.publicationId);
export const REQUESTER_OF_PUBLICATION = eq(requesters.id, publications.requestedBy);
/** Who asked for a run to be published, as the person that they are in an approval. */
export const REQUESTER_ID = sql<string | null>`coalesce(${requesters.madeBy}, ${requesters.id})`;

const VOIDED = "Your vote on this was voided when you were removed, so someone else must decide.";

/** An approval is expired from its deadline on, whether or not that has been recorded yet. */
function statusOf({ status, expiresAt }: ApprovalRow): ApprovalStatus {
  return status === "pending" && expiresAt <= new Date() ? "expired" : status;
}

function askedIn(
  decision: string | null,
  erased: boolean,
): Pick<Approval, "tool" | "input" | "reason" | "rule" | "actions"> {
  // The decision on a publication names no tool.
  if (decision !== null)
    return { tool: "publish", ...(JSON.parse(decision) as Omit<RunPayload<"tool.decision">, "tool">) };
  const reason = erased
    ? "The call was erased with its run."
    : "The call's record is missing, and no erasure accounts for it.";
  return { tool: erased ? "[erased]" : "[missing]", input: null, reason, rule: null, actions: [] };
}

export async function voterOf({ db, caller }: Context): Promise<Voter> {
  const ids = caller.grants.flatMap(({ team_id }) => team_id ?? []);
  const own = ids.length > 0 ? await db.select().from(teams).where(inArray(teams.id, ids)) : [];
  return { id: caller.personId, grants: caller.grants, teams: own.map(({ slug }) => slug) };
}

export async function findApprovals(
  context: Context,
  where: SQL | undefined,
  order: SQL[] = [],
  limit = 1,
): Promise<Approval[]> {
  const { db } = context;
  const rows = await db
    .select({
      approval: approvals,
      call: { id: toolCalls.id, sealed: toolCalls.sealed },
      decision: eventPayloads.canonical,
      task: runTasks.canonical,
      erased: isErased(approvals.runId),
      run: { agent: agents.name, repository: repositories.name },
      teamId: runs.teamId,
      agentId: runs.agentId,
      production: runs.production,
      starter: PERSON,
      trigger: { name: triggers.name },
      startedBy: PERSON_ID,
      requester: { id: requesters.id, name: requesters.name },
      requestedBy: REQUESTER_ID,
    })
    .from(approvals)
    .innerJoin(toolCalls, eq(toolCalls.id, approvals.callId))
    .leftJoin(eventPayloads, DECISION_OF_APPROVAL)
    .innerJoin(runs, eq(runs.id, approvals.runId))
    .leftJoin(runTasks, eq(runTasks.runId, runs.id))
    .innerJoin(agents, eq(agents.id, runs.agentId))
    .innerJoin(repositories, eq(repositories.id, runs.repositoryId))
    .innerJoin(members, eq(members.id, runs.startedBy))
    .leftJoin(triggers, eq(triggers.id, runs.triggerId))
    .leftJoin(publications, PUBLICATION_OF_APPROVAL)
    .leftJoin(requesters, REQUESTER_OF_PUBLICATION)
    .where(and(readable(context), where))
    .orderBy(...order)
    .limit(limit);
  if (rows.length === 0) return [];

  const cast = await db
    .select({ vote: votes, by: PERSON, personId: PERSON_ID, voided: IS_VOIDED })
    .from(votes)
    .innerJoin(members, eq(members.id, votes.memberId))
    .where(
      inArray(
        votes.approvalId,
        rows.map(({ approval }) => approval.id),
      ),
    )
    .orderBy(votes.createdAt);
  const voter = await voterOf(context);

  // Marking an agent reaches the runs that it has already begun.
  const marked = new Map<string, boolean>();
  for (const { approval, agentId } of rows) {
    if (statusOf(approval) === "pending" && !marked.has(agentId))
      marked.set(agentId, await isProductionAgent(db, agentId));
  }

  const views: Approval[] = [];
  for (const { approval, call, decision, task, erased, run, teamId, agentId, production, ...people } of rows) {
    const { id, terms, publicationId } = approval;
    const { starter, trigger, startedBy, requester, requestedBy } = people;
    const { tool, input, reason, rule, actions } = askedIn(decision, erased);
    const all = cast.filter(({ vote }) => vote.approvalId === id);
    const given = all.filter(({ voided }) => !voided);
    const voided = all.some((one) => one.voided && one.by.id === context.caller.member.id);
    const status = statusOf(approval);
    const ballot = {
      terms,
      teamId,
      startedBy,
      requestedBy,
      voted: given.map(({ personId }) => personId),
      waitedMs: Date.now() - +approval.createdAt,
    };
    views.push({
      id,
      run_id: approval.runId,
      call_id: call.id,
      status,
      tool,
      input: call.sealed ? (await openCall(context, call)).shown : input,
      reason,
      rule,
      actions,
      terms,
      decision_seq: approval.decisionSeq,
      publication: publicationId && requester ? { id: publicationId, requested_by: requester } : null,
      run: { ...run, task: shortTask(taskOf(task, erased)), started_by: starter, trigger },
      votes: given.map(({ vote, by }) => ({
        by,
        approve: vote.approve,
        note: vote.note,
        grant: vote.grantRequest,
        at: vote.createdAt.toISOString(),
      })),
      suggested_patterns: approval.suggestedPatterns,
      grant: approval.commandGrant,
      created_at: approval.createdAt.toISOString(),
      expires_at: approval.expiresAt.toISOString(),
      decided_at: approval.decidedAt?.toISOString() ?? null,
      production: production || (status === "pending" && marked.get(agentId) === true),
      cannot_decide:
        status === "pending"
          ? decision === null
            ? reason
            : voided
              ? VOIDED
              : whyCannotVote(voter, ballot)
          : `This approval is already ${status}.`,
      erased,
    });
  }
  return views;
}

export async function viewApproval(context: Context, id: string): Promise<Approval> {
  return found(await findApprovals(context, eq(approvals.id, id)), "such approval");
}

export const getApproval = defineOperation({
  ...routes.getApproval,
  handle: (context, { approval_id }) => viewApproval(context, approval_id),
});

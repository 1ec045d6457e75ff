import type { JudgedAction, Member } from "@remit/contracts";
import { type Ballot, formatMinute, whyCannotVote } from "@remit/core";
import {
  agents,
  approvals,
  eventPayloads,
  members,
  publications,
  repositories,
  runs,
  teams,
  type TenantDb,
  votes,
} from "@remit/db";
import { and, eq, type SQL } from "drizzle-orm";
import type { ApprovalRow } from "../approvals/close.ts";
import {
  DECISION_OF_APPROVAL,
  PUBLICATION_OF_APPROVAL,
  REQUESTER_ID,
  REQUESTER_OF_PUBLICATION,
  requesters,
} from "../approvals/read.ts";
import { activePeople, PERSON_ID } from "../members/read.ts";

/** An approval, as someone who is not looking at it is told of it. */
export interface Asking {
  approval: ApprovalRow;
  isOpen: boolean;
  agent: string;
  repository: string;
  /** The name of whoever started the run, or asked for it to be published. */
  askedBy: string;
  expires: string;
  /** Completes "It asks to", in Remit's words alone. */
  kinds: string;
  /** The same with the agent's own, redacted. Empty once the run is erased. */
  asked: string;
  ballot: Omit<Ballot, "voted">;
}

const VERBS: Record<JudgedAction["kind"], [verb: string, object: string]> = {
  read: ["read", "a file"],
  write: ["write", "a file"],
  shell: ["run", "a command"],
  unknown: ["run", "a command"],
  tool: ["use", "a tool"],
  host: ["reach", "a host"],
  publish: ["publish to", "its repository"],
};

function inQuestion(decision: string | null): JudgedAction[] {
  const { actions = [] } = JSON.parse(decision ?? "{}") as { actions?: JudgedAction[] };
  const asking = actions.filter(({ verdict }) => verdict === "ask");
  // The trust tier can ask about a call that every rule allows.
  return asking.length > 0 ? asking : actions;
}

/** An escalation that is on record has come, whatever this host's clock says. */
function waitedMs({ terms, escalated, createdAt }: ApprovalRow): number {
  const waits = (terms.escalations ?? []).map(({ after_ms }) => after_ms).sort((a, b) => a - b);
  return Math.max(Date.now() - +createdAt, waits[escalated - 1] ?? 0);
}

export async function readAsking(db: TenantDb, id: string): Promise<Asking | undefined> {
  const [row] = await db
    .select({
      approval: approvals,
      decision: eventPayloads.canonical,
      agent: agents.name,
      repository: repositories.name,
      teamId: runs.teamId,
      starter: members.name,
      startedBy: PERSON_ID,
      requester: requesters.name,
      requestedBy: REQUESTER_ID,
    })
    .from(approvals)
    .leftJoin(eventPayloads, DECISION_OF_APPROVAL)
    .innerJoin(runs, eq(runs.id, approvals.runId))
    .innerJoin(agents, eq(agents.id, runs.agentId))
    .innerJoin(repositories, eq(repositories.id, runs.repositoryId))
    .innerJoin(members, eq(members.id, runs.startedBy))
    .leftJoin(publications, PUBLICATION_OF_APPROVAL)
    .leftJoin(requesters, REQUESTER_OF_PUBLICATION)
    .where(eq(approvals.id, id));
  if (!row) return undefined;
  const { approval, agent, repository, teamId, startedBy, requestedBy } = row;
  const actions = inQuestion(row.decision);
  return {
    approval,
    isOpen: approval.status === "pending" && approval.expiresAt > new Date(),
    agent,
    repository,
    askedBy: row.requester ?? row.starter,
    expires: formatMinute(approval.expiresAt),
    kinds: [...new Set(actions.map(({ kind }) => VERBS[kind].join(" ")))].join(" and ") || "make a call",
    asked: actions.map(({ kind, target }) => `${VERBS[kind][0]}: ${target}`).join("; "),
    ballot: { terms: approval.terms, teamId, startedBy, requestedBy, waitedMs: waitedMs(approval) },
  };
}

/** The people who may vote on it now, and who want mail. */
export async function approversToMail(db: TenantDb, asking: Asking, among?: SQL): Promise<Member[]> {
  if (!asking.isOpen) return [];
  const cast = await db
    .select({ personId: PERSON_ID })
    .from(votes)
    .innerJoin(members, eq(members.id, votes.memberId))
    .where(eq(votes.approvalId, asking.approval.id));
  const ballot = { ...asking.ballot, voted: cast.map(({ personId }) => personId) };
  const slugs = new Map((await db.select().from(teams)).map(({ id, slug }) => [id, slug]));
  const willing = and(eq(members.approvalMail, true), among);
  return (await activePeople(db, willing)).filter(({ id, grants }) => {
    const own = grants.flatMap(({ team_id }) => slugs.get(team_id ?? "") ?? []);
    return whyCannotVote({ id, grants, teams: own }, ballot) === null;
  });
}

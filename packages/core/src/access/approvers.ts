import type { ApprovalTerms, Grant } from "@remit/contracts";
import { can } from "./grants.ts";

export interface Voter {
  id: string;
  grants: readonly Grant[];
  /** The slugs of the teams on which the voter holds a role. */
  teams: readonly string[];
}

export interface Ballot {
  terms: ApprovalTerms;
  teamId: string;
  startedBy: string;
  /** Whoever asked for the run to be published, if that is the question. */
  requestedBy?: string | null | undefined;
  voted: readonly string[];
  /** How long the approval has been pending. */
  waitedMs?: number;
}

function matches(entry: string, voter: Voter, teamId: string): boolean {
  const [kind, name = ""] = entry.split(":");
  if (kind === "team") return voter.teams.includes(name);
  return voter.grants.some((grant) => grant.role === name && (grant.team_id === null || grant.team_id === teamId));
}

function listsAfter({ from, escalations = [] }: ApprovalTerms, waitedMs: number): string[][] {
  const due = escalations.filter(({ after_ms }) => after_ms <= waitedMs);
  return from.map((names, at) => [...names, ...due.flatMap(({ list, to }) => (list === at ? to : []))]);
}

/** Why a person may not vote on a pending approval, or null if they may. */
export function whyCannotVote(voter: Voter, ballot: Ballot): string | null {
  const { terms, teamId, startedBy, requestedBy, voted, waitedMs = 0 } = ballot;
  if (!can(voter.grants, "approvals:decide", teamId)) return "You need the approver role on this run's team.";
  if (!terms.allow_self && voter.id === startedBy)
    return "The policy does not let you decide for a run that you started.";
  if (!terms.allow_self && voter.id === requestedBy) return "The policy does not let you decide on your own request.";
  const unmet = listsAfter(terms, waitedMs).find((list) => !list.some((entry) => matches(entry, voter, teamId)));
  if (unmet) return `The policy leaves this decision to ${unmet.join(" or ")}.`;
  if (voted.includes(voter.id)) return `You have voted. It needs ${terms.quorum} people to approve.`;
  return null;
}

import type { ApprovalSettings, PolicyDocument } from "@remit/contracts";
import { strictestTerms, whyCannotVote } from "@remit/core";
import { teams, type TenantDb } from "@remit/db";
import { activePeople } from "../members/read.ts";

function settingsOf({ approvals, rules }: PolicyDocument): ApprovalSettings[] {
  return [approvals ?? {}, ...rules.flatMap((rule) => (rule.approvals ? { ...approvals, ...rule.approvals } : []))];
}

/** Warns of approvals that today's members could not give. It is no error, since the people may be yet to join. */
export async function unanswerableApprovals(db: TenantDb, policies: readonly PolicyDocument[]): Promise<string[]> {
  if (policies.length === 0) return [];
  const allTeams = await db.select().from(teams);
  const voters = (await activePeople(db)).map(({ id, grants }) => {
    const own = allTeams.filter((team) => grants.some(({ team_id }) => team_id === team.id));
    return { id, grants, teams: own.map(({ slug }) => slug) };
  });

  function shortfall(settings: ApprovalSettings): string | null {
    const terms = strictestTerms([settings]);
    const { quorum, allow_self } = terms;
    const { from } = settings;
    const able = voters.filter((voter) =>
      allTeams.some(
        ({ id }) => !whyCannotVote(voter, { terms, teamId: id, startedBy: "", voted: [], waitedMs: Infinity }),
      ),
    );
    // With nobody else in the organisation, the one approver is also whoever starts the run.
    const count = !allow_self && voters.length === 1 ? 0 : able.length;
    if (count >= quorum) return null;
    return `needs ${quorum} to approve${from ? ` from ${from.join(" or ")}` : ""}, and ${count} can`;
  }

  return policies.flatMap((policy) => {
    const distinct = new Map(settingsOf(policy).map((settings) => [JSON.stringify(settings), settings]));
    const faults = new Set([...distinct.values()].flatMap((settings) => shortfall(settings) ?? []));
    return [...faults].map((fault) => `The policy ${policy.name} ${fault}. Such a call will wait until it expires.`);
  });
}

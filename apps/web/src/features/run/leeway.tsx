import type { ReactNode } from "react";
import { StateBadge } from "../../components/badge.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { plural } from "../../lib/format.ts";
import { type CallRow, usedFallback } from "../../lib/timeline.ts";
import { Grant } from "../approvals/grant.tsx";
import { useApproval } from "../approvals/use-approvals.ts";

function GrantUsed({ id, uses }: { id: string; uses: number }): ReactNode {
  return (
    <Loaded query={useApproval(id)}>
      {({ votes, grant, run_id }) => (
        <>
          <p>
            Nobody was asked: it took {plural(uses, "use")} of the grant from{" "}
            <OrgLink to={`approvals/${id}`}>an earlier approval</OrgLink> by{" "}
            {votes.map(({ by }) => by.name).join(" and ")}.
          </p>
          {grant && <Grant grant={grant} runId={run_id} />}
        </>
      )}
    </Loaded>
  );
}

/** How a call that the policy would ask about was settled with nobody asked. */
export function Leeway({ row }: { row: CallRow }): ReactNode {
  const { grants_used = [], verdict } = row.decision;
  if (grants_used.length > 0) {
    return (
      <Section title="Let through by a grant">
        {grants_used.map(({ approval_id, uses }) => (
          <GrantUsed key={approval_id} id={approval_id} uses={uses} />
        ))}
      </Section>
    );
  }
  if (!usedFallback(row)) return null;
  return (
    <Section title="Both verdicts" aside="An autonomous run asks nobody">
      <Facts facts={{ "The policy": <StateBadge state="ask" />, "The fallback": <StateBadge state={verdict} /> }} />
    </Section>
  );
}

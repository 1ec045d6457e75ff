"use client";

import type { MemberAccess, Removal } from "@remit/contracts";
import { can, teamsWith } from "@remit/core";
import { useParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Notice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { revealText } from "../../lib/escapes.ts";
import { plural } from "../../lib/format.ts";
import { useRead } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";
import { MemberAbilities } from "./member-abilities.tsx";
import { RemoveOrRestore, ResetSignIn } from "./member-actions.tsx";
import { MemberRoles } from "./member-roles.tsx";
import { Owned } from "./owned.tsx";

function SignInFacts({ member, groups }: MemberAccess): ReactNode {
  const viewer = useViewer();
  const { id, account, sso_linked, last_signed_in_at } = member;
  return (
    <Panel title="Sign-in" actions={sso_linked && <ResetSignIn member={member} />}>
      <Facts
        facts={{
          Account: account === "provider" ? "Made by the identity provider, and works only here" : "Their own",
          "Single sign-on": sso_linked ? "Connected" : viewer.sso && "Not connected",
          Groups: groups.length > 0 && <AgentText>{groups.join(", ")}</AgentText>,
          "Last signed in": last_signed_in_at ? <Ago at={last_signed_in_at} /> : "Never",
          Activity: can(viewer.member.grants, "ledger:read") && (
            <OrgLink to={`audit?member=${id}`}>In the audit trail</OrgLink>
          ),
        }}
      />
    </Panel>
  );
}

export function MemberPage(): ReactNode {
  const access = useRead("getMemberAccess", { member_id: useParams<{ id: string }>().id });
  const [removal, setRemoval] = useState<Removal>();
  const managesAll = teamsWith(useViewer().member.grants, "members:manage") === "all";
  if (!access.data) {
    return (
      <Page title="Member">
        <Unloaded query={access} />
      </Page>
    );
  }
  const { member, permissions } = access.data;
  const about = (
    <>
      {member.email} {!member.active && <Badge tone="bad">Removed</Badge>}
    </>
  );
  return (
    <Page
      title={revealText(member.name)}
      about={about}
      actions={<RemoveOrRestore member={member} removed={setRemoval} />}
    >
      {removal && !member.active && (
        <Notice tone="good">
          Removed, with {plural(removal.revoked_tokens, "token")} revoked, {plural(removal.cancelled_runs, "run")}{" "}
          cancelled and {plural(removal.voided_votes, "vote")} voided.
        </Notice>
      )}
      {member.active ? <MemberRoles member={member} /> : managesAll && <Owned member={member} />}
      <SignInFacts {...access.data} />
      {member.active && <MemberAbilities permissions={permissions} />}
      {member.active && managesAll && <Owned member={member} />}
    </Page>
  );
}

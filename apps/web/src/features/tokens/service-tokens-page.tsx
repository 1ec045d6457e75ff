"use client";

import type { ServiceToken } from "@remit/contracts";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { CardRows } from "../../components/card-rows.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { ProductionBadge, ProductionSwitch } from "../../components/production.tsx";
import { Empty } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { GrantFields, grantsOf } from "../members/grant-fields.tsx";
import { GrantBadges } from "../members/grants.tsx";
import { FreshToken, NameAndExpiry, newTokenOf, ScopeFields, TokenRow } from "./token-parts.tsx";

function ServiceTokenRow({ token }: { token: ServiceToken }): ReactNode {
  const client = useClient();
  const { id, grants, production, owner } = token;
  return (
    <TokenRow
      token={token}
      badges={
        <>
          <GrantBadges grants={grants} /> <ProductionBadge on={production} />{" "}
          {!owner.active && <Badge tone="bad">Needs a new owner</Badge>}
        </>
      }
      more={
        <>
          {" · Owned by "}
          <OrgLink to={`settings/members/${owner.id}`}>{owner.name}</OrgLink>
        </>
      }
      refusal={useRefusal("tokens:manage")}
      revoke={() => client.call("revokeServiceToken", { token_id: id })}
    />
  );
}

const EMPTY = (
  <Empty icon={KeyRound} title="No service tokens">
    Create one for each system that calls Remit, with the least role that it needs.
  </Empty>
);

export function ServiceTokensPage(): ReactNode {
  const [client, tokens] = [useClient(), useAll("listServiceTokens", {})];
  const [fresh, setFresh] = useState<{ id: string; token: string }>();
  async function create(values: FormValues): Promise<void> {
    const powers = { grants: grantsOf(values), production: values.checked("production") };
    setFresh(await client.call("createServiceToken", { ...newTokenOf(values), ...powers }));
  }
  const add = (
    <FormDialog
      opener={
        <Button look="primary" refusal={useRefusal("tokens:manage")}>
          <Plus aria-hidden /> New token
        </Button>
      }
      title="New service token"
      about="It has roles of its own. You own it, and in an approval it counts as you."
      verb="Create token"
      submit={create}
      wide
    >
      <NameAndExpiry example="deploy pipeline" />
      <GrantFields right="tokens:manage" several noOwner />
      <ScopeFields />
      <ProductionSwitch hint="It may start, approve for and change what is marked production. Granting that needs your second factor." />
    </FormDialog>
  );
  return (
    <Page
      title="Service tokens"
      about="For pipelines and integrations. One keeps working when its maker leaves."
      actions={add}
    >
      {fresh && tokens.data?.some(({ id }) => id === fresh.id) && <FreshToken key={fresh.id} token={fresh.token} />}
      <CardRows query={tokens} empty={EMPTY}>
        {(token) => <ServiceTokenRow key={token.id} token={token} />}
      </CardRows>
    </Page>
  );
}

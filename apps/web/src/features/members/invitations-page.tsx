"use client";

import type { Invitation, RouteOutput } from "@remit/contracts";
import { Mail, UserPlus } from "lucide-react";
import { parseAsBoolean, useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { CardRows } from "../../components/card-rows.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { CopyField, ShownOnce } from "../../components/copy.tsx";
import { ExpirySelect, Input } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Modal } from "../../components/modal.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { formatDay } from "../../lib/format.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { GrantFields, grantsOf } from "./grant-fields.tsx";
import { GrantBadges } from "./grants.tsx";

type Made = RouteOutput<"createInvitation">;

const MAIL: Record<Made["mail"], string> = {
  sent: "It has also been mailed to them.",
  failed: "The mail could not be sent, so send it yourself. The operator's log says why.",
  not_set_up: "This install sends no mail, so send it yourself.",
};

function Invite({ made }: { made: (invitation: Made) => void }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("members:manage")];
  const [open, setOpen] = useQueryState("new", parseAsBoolean.withDefault(false));
  async function invite(values: FormValues): Promise<void> {
    const terms = { email: values.text("email"), grants: grantsOf(values), expires_in_days: values.number("days") };
    made(await client.call("createInvitation", terms));
    await setOpen(false);
  }
  return (
    <Modal
      opener={
        <Button look="primary" refusal={refusal}>
          <UserPlus aria-hidden /> Invite
        </Button>
      }
      title="Invite someone"
      about="The link works once, and replaces any that is open for the same address."
      open={open && !refusal}
      setOpen={(next) => void setOpen(next)}
    >
      <Form verb="Create invitation" submit={invite} beside={<Button onClick={() => setOpen(false)}>Go back</Button>}>
        <div className="grid gap-4 sm:grid-cols-[2fr_1fr]">
          <Input label="E-mail address" name="email" type="email" maxLength={200} required />
          <ExpirySelect days={[1, 7, 14, 30]} usual={7} />
        </div>
        <GrantFields right="members:manage" several />
      </Form>
    </Modal>
  );
}

function InvitationRow({
  invitation: { id, email, grants, invited_by, created_at, expires_at },
}: {
  invitation: Invitation;
}): ReactNode {
  const client = useClient();
  return (
    <Row
      title={email}
      badges={<GrantBadges grants={grants} />}
      detail={
        <>
          Invited by {invited_by.name} <Ago at={created_at} /> · Expires {formatDay(expires_at)}
        </>
      }
      actions={
        <Confirm
          label="Revoke"
          subject={email}
          refusal={useRefusal("members:manage")}
          title={`Revoke the invitation to ${email}?`}
          about="Its link stops working at once."
          verb="Revoke invitation"
          submit={() => client.call("revokeInvitation", { invitation_id: id })}
        />
      }
    />
  );
}

const EMPTY = (
  <Empty icon={Mail} title="No open invitations">
    Invite someone by their address, and choose their roles. With single sign-on, people need no invitation.
  </Empty>
);

export function InvitationsPage(): ReactNode {
  const invitations = useAll("listInvitations", {});
  const [fresh, setFresh] = useState<Made>();
  return (
    <Page title="Invitations" about="Those that nobody has accepted yet." actions={<Invite made={setFresh} />}>
      {fresh && invitations.data?.some(({ id }) => id === fresh.id) && (
        <ShownOnce what={`the link for ${fresh.email}`}>
          <CopyField label="Invitation link">{fresh.url}</CopyField>
          <p className={fresh.mail === "failed" ? "font-medium text-bad" : ""}>{MAIL[fresh.mail]}</p>
        </ShownOnce>
      )}
      <CardRows query={invitations} empty={EMPTY}>
        {(invitation) => <InvitationRow key={invitation.id} invitation={invitation} />}
      </CardRows>
    </Page>
  );
}

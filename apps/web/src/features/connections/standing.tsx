import type { Connection } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { ReasonInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Panel } from "../../components/panel.tsx";
import { useChange, useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { useChangeRefusal, useTryRefusal } from "./refusal.ts";

export function RevokeOrReinstate({ connection }: { connection: Connection }): ReactNode {
  const [client, { name, status, team_id }] = [useClient(), connection];
  const [asHolder, asAdmin] = [useChangeRefusal(connection), useRefusal("connections:write", team_id)];
  if (status === "revoked") {
    return (
      <FormDialog
        opener={<Button refusal={asHolder}>Reinstate</Button>}
        title={`Reinstate ${name}?`}
        about="Runs can use it again. If its key was exposed, replace the key first."
        verb="Reinstate connection"
        submit={() => client.call("reinstateConnection", { name })}
      />
    );
  }
  return (
    <Confirm
      label="Revoke"
      refusal={asHolder && asAdmin}
      title={`Revoke ${name}?`}
      about="No run can use it from now on, not even one that is under way. A key stays valid at its provider until you withdraw it there."
      verb="Revoke connection"
      submit={(values) => client.call("revokeConnection", { name }, { reason: values.optional("reason") })}
    >
      <ReasonInput />
    </Confirm>
  );
}

export function AuthorisePanel({ connection }: { connection: Connection }): ReactNode {
  const [client, refusal, { name, status, person }] = [useClient(), useTryRefusal(connection), connection];
  const begin = useChange(async () => location.assign((await client.call("beginAuthorisation", { name })).url));
  const isReady = status === "ready";
  const who = person ? "Your runs" : "The runs of everyone who may use this connection";
  return (
    <Panel
      title="Authorisation"
      about={
        isReady
          ? "Remit holds its tokens and renews them."
          : `You sign in at the server. ${who} will then act as that account.`
      }
      actions={
        <Button
          look={isReady ? "plain" : "primary"}
          refusal={refusal}
          inactive={begin.isPending}
          onClick={() => begin.mutate()}
        >
          {isReady ? "Authorise again" : "Authorise"}
        </Button>
      }
    >
      <ErrorNotice error={begin.error} />
    </Panel>
  );
}

import type { Connection } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Input } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ManagedWarning } from "../../components/origin.tsx";
import { ProductionSwitch } from "../../components/production.tsx";
import { ShareDialog } from "../../components/share-dialog.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient } from "../../lib/queries.ts";
import { KeyInput } from "./model-inputs.tsx";
import { useChangeRefusal } from "./refusal.ts";
import { marksIn, marksOf, TrustFields } from "./trust-fields.tsx";
import { PrivateKeyInput, TypeFields } from "./type-fields.tsx";
import { placeIn, secretIn, takesSecret } from "./types.ts";

export function ChangeConnection({ connection }: { connection: Connection }): ReactNode {
  const client = useClient();
  const refusal = useChangeRefusal(connection);
  const { name, type, base_url, settings, production, header_names, person } = connection;
  const models = Object.keys(connection.models).length > 0 ? connection.models : undefined;
  const warning = <ManagedWarning kind="connection" by={connection.managed_by} />;

  // A save replaces all but the secrets, so the rest goes back as it came.
  const save = (change: object): Promise<unknown> =>
    client.call(person ? "savePersonalConnection" : "saveConnection", {
      name,
      type,
      models,
      base_url,
      production,
      ...marksOf(connection),
      ...settings,
      ...change,
    });

  function move(values: FormValues): Promise<unknown> {
    const headers = Object.fromEntries(header_names.map((header) => [header, values.text(`header:${header}`)]));
    const place = placeIn(values);
    const stale = place.app_id !== settings.app_id?.toString() && { installation_id: undefined };
    return save({ ...place, ...stale, ...secretIn(values), ...(header_names.length > 0 && { headers }) });
  }

  return (
    <>
      {takesSecret(connection) && (
        <FormDialog
          opener={<Button refusal={refusal}>Replace key</Button>}
          title={`Replace the key of ${name}`}
          about="The old key is discarded."
          verb="Save key"
          submit={(values) => save(secretIn(values))}
        >
          {warning}
          {settings.app_id === undefined ? <KeyInput /> : <PrivateKeyInput />}
        </FormDialog>
      )}
      {settings.app_id !== undefined && !person && (
        <FormDialog
          opener={<Button refusal={refusal}>Webhook secret</Button>}
          title={`Set the webhook secret of ${name}`}
          about="It must be the one in the App's settings at GitHub. Events signed with any other are refused."
          verb="Save secret"
          submit={(values) => save({ webhook_secret: { value: values.text("key") } })}
        >
          {warning}
          <KeyInput label="Webhook secret" />
        </FormDialog>
      )}
      <FormDialog
        opener={<Button refusal={refusal}>Change address</Button>}
        title={`Change the address of ${name}`}
        about="Remit never sends a saved secret to a new address, so give it again."
        verb="Save address"
        submit={move}
      >
        {warning}
        <TypeFields type={type} current={connection} />
        {header_names.map((header) => (
          <Input key={header} label={`Header ${header}`} name={`header:${header}`} type="password" required />
        ))}
      </FormDialog>
      <FormDialog
        opener={<Button refusal={refusal}>Protection</Button>}
        title={`Protect ${name}`}
        about="This holds for every agent that uses the connection."
        verb="Save protection"
        submit={(values) => save({ production: values.checked("production"), ...marksIn(values) })}
      >
        {warning}
        <ProductionSwitch on={production} />
        <TrustFields type={type} current={connection} />
      </FormDialog>
      {!person && (
        <ShareDialog
          of={connection}
          name={name}
          about="These teams' agents can use the connection. They cannot change it or read its key."
          refusal={refusal}
          share={(team_ids) => client.call("shareConnection", { name, team_ids })}
        />
      )}
    </>
  );
}

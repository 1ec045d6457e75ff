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
import { useRefusal } from "../../lib/viewer.ts";
import { AddressInput, KeyInput } from "./connection-dialogs.tsx";

export function ChangeConnection({ connection }: { connection: Connection }): ReactNode {
  const client = useClient();
  const refusal = useRefusal("connections:write", connection.team_id);
  const { name, type, models, base_url, production, header_names } = connection;

  const warning = <ManagedWarning kind="connection" by={connection.managed_by} />;

  // A save replaces the address, the models and `production`, so they go back as they came.
  const save = (change: object): Promise<unknown> =>
    client.call("saveConnection", { name, type, models, base_url, production, ...change });
  const keyOf = (values: FormValues): object => ({ secret: { value: values.text("key") } });

  function move(values: FormValues): Promise<unknown> {
    const headers = Object.fromEntries(header_names.map((header) => [header, values.text(`header:${header}`)]));
    return save({ ...keyOf(values), base_url: values.optional("base_url"), headers });
  }

  return (
    <div className="flex flex-wrap gap-2">
      <FormDialog
        opener={<Button refusal={refusal}>Replace key</Button>}
        title={`Replace the key of ${name}`}
        about="The old key is discarded."
        verb="Save key"
        submit={(values) => save(keyOf(values))}
      >
        {warning}
        <KeyInput />
      </FormDialog>
      <FormDialog
        opener={<Button refusal={refusal}>Change address</Button>}
        title={`Change the address of ${name}`}
        about="Remit never sends a saved secret to a new address, so give it again."
        verb="Save address"
        submit={move}
      >
        {warning}
        <AddressInput type={type === "openai" ? type : "anthropic"} current={base_url} />
        <KeyInput />
        {header_names.map((header) => (
          <Input key={header} label={`Header ${header}`} name={`header:${header}`} type="password" required />
        ))}
      </FormDialog>
      <FormDialog
        opener={<Button refusal={refusal}>Protection</Button>}
        title={`Protect ${name}`}
        about="This holds for every agent that uses the connection."
        verb="Save protection"
        submit={(values) => save({ production: values.checked("production") })}
      >
        {warning}
        <ProductionSwitch on={production} />
      </FormDialog>
      <ShareDialog
        of={connection}
        name={name}
        about="These teams' agents can use the connection. They cannot change it or read its key."
        refusal={refusal}
        share={(team_ids) => client.call("shareConnection", { name, team_ids })}
      />
    </div>
  );
}

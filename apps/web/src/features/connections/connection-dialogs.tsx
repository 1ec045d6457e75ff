import { ModelProvider } from "@remit/contracts";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Input, NameInput, Select, TeamSelect } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ProductionSwitch } from "../../components/production.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { HARNESS_NAMES, PROVIDERS } from "../agents/defaults.ts";

type Type = ModelProvider;

export function KeyInput(): ReactNode {
  const hint = "It is sealed when saved, never shown again, and never enters a sandbox.";
  return <Input label="API key" name="key" type="password" hint={hint} data-1p-ignore required />;
}

export function ProviderSelect({ type, setType }: { type: Type; setType: (type: Type) => void }): ReactNode {
  return (
    <Select label="Provider" value={type} onChange={({ target }) => setType(ModelProvider.parse(target.value))}>
      {Object.entries(PROVIDERS).map(([value, { name, harness }]) => (
        <option key={value} value={value}>
          {name}, for {HARNESS_NAMES[harness]}
        </option>
      ))}
    </Select>
  );
}

export function AddressInput({ type, current }: { type: Type; current?: string }): ReactNode {
  const { name, api } = PROVIDERS[type];
  const hint = `Leave it blank for ${name}'s own API. A gateway must speak its ${api} API.`;
  return <Input label="Address" name="base_url" type="url" defaultValue={current} hint={hint} />;
}

export function AddConnection(): ReactNode {
  const client = useClient();
  const [type, setType] = useState<Type>("anthropic");
  function save(values: FormValues): Promise<unknown> {
    return client.call("saveConnection", {
      name: values.text("name"),
      type,
      team: values.optional("team"),
      base_url: values.optional("base_url"),
      secret: { value: values.text("key") },
      production: values.checked("production"),
      create_only: true,
    });
  }
  return (
    <FormDialog
      opener={
        <Button look="primary" refusal={useRefusal("connections:write")}>
          <Plus aria-hidden /> New connection
        </Button>
      }
      title="New connection"
      about="A key for a model provider, or for your own gateway to one."
      verb="Add connection"
      submit={save}
    >
      <ProviderSelect type={type} setType={setType} />
      <NameInput placeholder={`e.g. ${type}`} />
      <TeamSelect permission="connections:write" />
      <KeyInput />
      <AddressInput type={type} />
      <ProductionSwitch />
    </FormDialog>
  );
}

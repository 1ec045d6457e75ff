import { ModelProvider } from "@remit/contracts";
import type { ReactNode } from "react";
import { Input, Select } from "../../components/fields.tsx";
import { HARNESS_NAMES, PROVIDERS } from "../agents/defaults.ts";

type Type = ModelProvider;

export const SEALED = "It is sealed when saved, never shown again, and never enters a sandbox.";

export function KeyInput({ label = "API key", required = true }: { label?: string; required?: boolean }): ReactNode {
  return <Input label={label} name="key" type="password" hint={SEALED} data-1p-ignore required={required} />;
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

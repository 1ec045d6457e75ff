import type { TriggerDocument, TriggerSettings } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Input, Select } from "../../components/fields.tsx";
import type { FormValues } from "../../lib/form-values.ts";

export function webhookIn(values: FormValues): Partial<TriggerDocument> {
  const value = values.optional("secret");
  return {
    signature: values.text("signature") === "hmac" ? "hmac" : undefined,
    signature_header: values.optional("signature_header"),
    id_header: values.optional("id_header"),
    secret: value ? { value } : undefined,
  };
}

export function WebhookFields({ settings }: { settings?: TriggerSettings }): ReactNode {
  const [signature, setSignature] = useState<string>(settings?.signature ?? "standard");
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Select
        label="Signature"
        name="signature"
        value={signature}
        onChange={({ target }) => setSignature(target.value)}
      >
        <option value="standard">Standard Webhooks</option>
        <option value="hmac">HMAC-SHA-256 in a header</option>
      </Select>
      <Input
        label="Signing secret"
        name="secret"
        type="password"
        hint={settings ? "Leave it empty to keep it." : "The sender's. Leave it empty to have one made."}
      />
      {signature === "hmac" && (
        <>
          <Input
            label="Signature header"
            name="signature_header"
            required
            placeholder="e.g. X-Signature"
            defaultValue={settings?.signature_header}
          />
          <Input
            label="Delivery id header"
            name="id_header"
            hint="Optional. Without it, one body starts one run."
            defaultValue={settings?.id_header}
          />
        </>
      )}
    </div>
  );
}

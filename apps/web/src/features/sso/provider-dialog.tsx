import type { SsoSettings } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Choice } from "../../components/choice.tsx";
import { CopyField } from "../../components/copy.tsx";
import { Input, More } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

const KINDS = { other: "Any", entra: "Entra ID", okta: "Okta", google: "Google" };
type Kind = keyof typeof KINDS;

const HINTS: Record<Kind, { issuer: string; steps: string; scopes?: string }> = {
  other: {
    issuer: "https://id.example.com",
    steps: "Register a confidential web client that uses the authorisation code flow, with this redirect URI.",
  },
  entra: {
    issuer: "https://login.microsoftonline.com/TENANT_ID/v2.0",
    steps:
      "Register a single-tenant web app with this redirect URI. Under Token configuration add the email claim, and a groups claim for the groups assigned to the application. Entra names groups by their object id.",
  },
  okta: {
    issuer: "https://YOUR_ORG.okta.com",
    steps:
      "Create an OIDC web application with this sign-in redirect URI, and give it a groups claim filter. Okta sends groups only for the scope groups.",
    scopes: "groups",
  },
  google: {
    issuer: "https://accounts.google.com",
    steps:
      "Create an internal OAuth client of the type Web application, with this redirect URI. Google sends no groups, so give roles to everyone or by hand.",
  },
};

function ProviderFields({ sso }: { sso: SsoSettings }): ReactNode {
  const [kind, setKind] = useState<Kind>("other");
  const current = sso.draft ?? sso.active;
  const { issuer, steps, scopes: usual = "" } = HINTS[kind];
  const scopes = current?.scopes.join(" ") || usual;
  return (
    <>
      <Choice label="Hints for" options={KINDS} current={kind} onChange={setKind} />
      <Notice>{steps}</Notice>
      <CopyField label="Redirect URI">{sso.redirect_uri}</CopyField>
      <Input
        label="Issuer"
        name="issuer"
        placeholder={issuer}
        defaultValue={current?.issuer}
        hint="The address of its discovery document will do too."
        required
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <Input label="Client ID" name="client_id" defaultValue={current?.client_id} required />
        <Input
          label="Client secret"
          name="client_secret"
          type="password"
          hint={
            current
              ? "Leave it blank to keep it, for the same issuer and client."
              : "It is sealed, and never shown again."
          }
          required={!current}
          data-1p-ignore
        />
      </div>
      <More title="Scopes and groups" open={scopes !== ""}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Input
            key={scopes}
            label="More scopes"
            name="scopes"
            defaultValue={scopes}
            hint="Beside openid, email and profile."
          />
          <Input label="Groups claim" name="groups_claim" placeholder="groups" defaultValue={current?.groups_claim} />
        </div>
      </More>
    </>
  );
}

export function ProviderDialog({ sso }: { sso: SsoSettings }): ReactNode {
  const client = useClient();
  function save(values: FormValues): Promise<unknown> {
    return client.call("saveSsoDraft", {
      issuer: values.text("issuer"),
      client_id: values.text("client_id"),
      client_secret: values.optional("client_secret"),
      scopes: values.words("scopes"),
      groups_claim: values.optional("groups_claim"),
    });
  }
  const label = sso.draft ? "Edit draft" : sso.active ? "Change provider" : "Set up a provider";
  return (
    <FormDialog
      opener={
        <Button look={sso.draft || sso.active ? "plain" : "primary"} refusal={useRefusal("sso:manage")}>
          {label}
        </Button>
      }
      title="OpenID Connect provider"
      about="It is saved as a draft. Nothing changes for anyone until you have tested and activated it."
      verb="Save draft"
      submit={save}
    >
      <ProviderFields sso={sso} />
    </FormDialog>
  );
}

import type { Trigger } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { CopyField, ShownOnce } from "../../components/copy.tsx";
import { ExpirySelect } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { useNow } from "../../components/time.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { formatDay } from "../../lib/format.ts";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { FreshToken, TOKEN_DAYS } from "../tokens/token-parts.tsx";
import { membersOf, payloadOf } from "./payload-form.ts";

function example(trigger: Trigger): string {
  const payload = payloadOf((membersOf(trigger) ?? []).map((member) => [member, "..."]));
  return `curl ${trigger.url} \\
  -H "Authorization: Bearer $REMIT_TOKEN" \\
  -H "Idempotency-Key: $BUILD_ID" \\
  --json '${JSON.stringify({ payload })}'`;
}

function standing({ credential }: Trigger, now: number): string {
  if (!credential) return "It has no token yet.";
  const { set_at, expires_at } = credential;
  if (!expires_at) return `Its signing secret was set on ${formatDay(set_at)}.`;
  return `Its token ${Date.parse(expires_at) > now ? "expires" : "expired"} on ${formatDay(expires_at)}.`;
}

/** How an api or a webhook trigger is called. */
export function Credential({ trigger }: { trigger: Trigger }): ReactNode {
  const { name, type, url, credential, signature_header, id_header } = trigger;
  const [client, now] = [useClient(), useNow(60_000)];
  const [fresh, setFresh] = useState<string>();
  const what = type === "api" ? "token" : "signing secret";
  const verb = credential ? `Replace the ${what}` : `Create a ${what}`;
  async function issue(values: FormValues): Promise<void> {
    setFresh((await client.call("issueTriggerCredential", { name, expires_in_days: values.number("days") })).secret);
  }
  return (
    <>
      {type === "api" ? (
        <CopyField label="To call it">{example(trigger)}</CopyField>
      ) : (
        <CopyField label="Address">{url ?? ""}</CopyField>
      )}
      {signature_header && (
        <p className="wrap-anywhere">
          The body's HMAC-SHA-256 goes in <code>{signature_header}</code>, in hex or base64. A delivery is known by{" "}
          {id_header ? <code>{id_header}</code> : "its body"}.
        </p>
      )}
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="text-muted">{standing(trigger, now)}</p>
        <FormDialog
          opener={<Button refusal={useRefusal("triggers:write", trigger.team_id)}>{verb}</Button>}
          title={`${verb} for ${name}?`}
          about={`${credential ? `The one that it has stops working at once.` : "It can fire this trigger and follow its runs, and nothing else."} You become the trigger's owner.`}
          verb={verb}
          look={credential ? "danger" : "primary"}
          submit={issue}
        >
          {type === "api" && <ExpirySelect days={TOKEN_DAYS} usual={365} />}
        </FormDialog>
      </div>
      {fresh && type === "api" && <FreshToken token={fresh} />}
      {fresh && type === "webhook" && (
        <ShownOnce what="the signing secret">
          <CopyField label="Signing secret">{fresh}</CopyField>
        </ShownOnce>
      )}
    </>
  );
}

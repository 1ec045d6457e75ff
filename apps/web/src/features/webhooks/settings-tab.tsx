import { USUAL_OVERLAP_HOURS, type Webhook } from "@remit/contracts";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { ManagedWarning, OriginText } from "../../components/origin.tsx";
import { Facts } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Ago } from "../../components/time.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { formatDate, formatDuration, plural } from "../../lib/format.ts";
import { useClient, useCreate, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { FreshSecret } from "./parts.tsx";
import { WebhookDialog } from "./webhook-dialog.tsx";

function Rotate({ webhook, rotated }: { webhook: Webhook; rotated: (secret?: string) => unknown }): ReactNode {
  const create = useCreate();
  async function rotate(values: FormValues): Promise<void> {
    rotated(
      (await create("rotateWebhookSecret", { name: webhook.name, overlap_hours: values.number("hours") })).secret,
    );
  }
  return (
    <FormDialog
      opener={<Button refusal={useRefusal("webhooks:manage")}>Rotate</Button>}
      title={`Rotate the signing secret of ${webhook.name}?`}
      about="While they overlap, each delivery carries a signature by both secrets, so the receiver can change over."
      verb="Rotate secret"
      submit={rotate}
    >
      <ManagedWarning kind="webhook" by={webhook.managed_by} />
      <Select label="The old secret stops signing" name="hours" defaultValue={USUAL_OVERLAP_HOURS}>
        <option value={0}>At once, since it has leaked</option>
        {[1, USUAL_OVERLAP_HOURS, 168].map((hours) => (
          <option key={hours} value={hours}>
            After {hours > 24 ? plural(hours / 24, "day") : plural(hours, "hour")}
          </option>
        ))}
      </Select>
    </FormDialog>
  );
}

function Retries(): ReactNode {
  const waits = useRead("listWebhookEvents", {}, { staleTime: Infinity }).data?.retry_seconds;
  if (!waits) return null;
  const all = formatDuration(waits.reduce((sum, wait) => sum + wait, 0) * 1000);
  const each = waits.map((wait) => formatDuration(wait * 1000)).join(", ");
  return <Row title="Retries" detail={`${plural(waits.length + 1, "attempt")} over ${all}, with waits of ${each}.`} />;
}

export function SettingsTab({ webhook }: { webhook: Webhook }): ReactNode {
  const [org, client, router, refusal] = [useOrg(), useClient(), useRouter(), useRefusal("webhooks:manage")];
  const [secret, setSecret] = useState<string>();
  const { name, description, format, url, events, teams, owner, managed_by, overlap_until } = webhook;
  async function remove(): Promise<void> {
    await client.call("deleteWebhook", { name });
    router.push(`/${org}/settings/webhooks`);
  }
  const facts = {
    Description: description && <AgentText>{description}</AgentText>,
    Address: <code className="text-xs">{url}</code>,
    Format: format === "slack" ? "Slack message" : "JSON, signed to Standard Webhooks",
    Events: events.includes("*") ? "Every event" : events.join(", "),
    Teams: teams?.join(", "),
    Owner: (
      <OrgLink to={`settings/members/${owner.id}`}>
        <AgentText>{owner.active ? owner.name : `${owner.name} (removed)`}</AgentText>
      </OrgLink>
    ),
    "Applied from": managed_by && <OriginText origin={managed_by} />,
  };
  return (
    <>
      <div className="space-y-4 p-4">
        {secret && <FreshSecret key={secret} name={name} secret={secret} />}
        <div className="flex flex-wrap items-start justify-between gap-4">
          <div className="min-w-0 flex-1 basis-64">
            <Facts facts={facts} />
          </div>
          <WebhookDialog
            opener={<Button refusal={refusal}>Change</Button>}
            webhook={webhook}
            saved={(result) => result.secret && setSecret(result.secret)}
          />
        </div>
      </div>
      <ul className="divide-y border-t">
        {format === "standard" && (
          <Row
            title="Signing secret"
            detail={
              <>
                Set <Ago at={webhook.secret_set_at} />.{" "}
                {overlap_until && `An earlier one also signs until ${formatDate(overlap_until)}.`}
              </>
            }
            actions={<Rotate webhook={webhook} rotated={setSecret} />}
          />
        )}
        <Retries />
        <Row
          title="Delete this webhook"
          detail="To stop it only for a while, pause it."
          actions={
            <Confirm
              label="Delete"
              refusal={refusal}
              title={`Delete ${name}?`}
              about="Its address and secrets are destroyed, and what is waiting is not sent."
              verb="Delete webhook"
              submit={remove}
            >
              <ManagedWarning kind="webhook" by={managed_by} />
            </Confirm>
          }
        />
      </ul>
    </>
  );
}

import { type AppliedResource, HIDDEN_IN_URL, type Webhook, type WebhookFormat } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Choice } from "../../components/choice.tsx";
import { Input, More, NameInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ManagedWarning } from "../../components/origin.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient } from "../../lib/queries.ts";
import { useTeams } from "../../lib/teams.ts";
import { EventPicker } from "./event-picker.tsx";

const USUAL_EVENTS = { standard: ["run.finished"], slack: ["approval.requested", "approval.escalated"] };

function AddressInput({ format, webhook }: { format: WebhookFormat; webhook?: Webhook }): ReactNode {
  const whole = webhook && !webhook.url.includes(HIDDEN_IN_URL) ? webhook.url : undefined;
  const keep = webhook && !whole ? `Leave it empty to keep ${webhook.url}. ` : "";
  const field = { name: "address", maxLength: 2000, required: !keep };
  if (format === "slack") {
    const hint = `${keep}Slack gives one for a channel, under an app's Incoming Webhooks. It is sealed, and never shown.`;
    return (
      <Input label="Incoming webhook address" type="password" autoComplete="new-password" {...field} hint={hint} />
    );
  }
  const hint = webhook
    ? `${keep}A new address gets a new signing secret.`
    : "It is sealed. Its query, and any part that could be a token, is never shown again.";
  const placeholder = webhook ? undefined : "https://ops.example.com/remit";
  return <Input label="Address" type="url" defaultValue={whole} {...field} {...{ hint, placeholder }} />;
}

function TeamFields({ chosen }: { chosen: string[] }): ReactNode {
  const teams = useTeams();
  if (teams.length < 2 && chosen.length === 0) return null;
  // A team that was deleted stays in view, or saving would quietly open the endpoint to every team.
  const gone = chosen.filter((slug) => !teams.some((team) => team.slug === slug));
  return (
    <More title="Only some teams" open={chosen.length > 0}>
      <div className="grid gap-2 sm:grid-cols-3">
        {[...teams, ...gone.map((slug) => ({ slug, name: `${slug} (deleted)` }))].map(({ slug, name }) => (
          <Checkbox key={slug} name="team" value={slug} label={name} defaultChecked={chosen.includes(slug)} />
        ))}
      </div>
      <p className="text-xs text-muted">This narrows events about runs. With none ticked, every team's are sent.</p>
    </More>
  );
}

function Fields({ webhook }: { webhook?: Webhook }): ReactNode {
  const [format, setFormat] = useState(webhook?.format ?? "standard");
  return (
    <>
      <ManagedWarning kind="webhook" by={webhook?.managed_by} />
      <input type="hidden" name="format" value={format} />
      {!webhook && (
        <Choice
          label="Format"
          options={{ standard: "Signed JSON", slack: "Slack message" }}
          current={format}
          onChange={setFormat}
        />
      )}
      <div className={`grid gap-4 ${webhook ? "" : "sm:grid-cols-2"}`}>
        {!webhook && <NameInput placeholder="e.g. ops" />}
        <Input label="Description" name="description" maxLength={1000} defaultValue={webhook?.description ?? ""} />
      </div>
      <AddressInput format={format} webhook={webhook} />
      <EventPicker key={format} initial={webhook?.events ?? USUAL_EVENTS[format]} />
      <TeamFields chosen={webhook?.teams ?? []} />
    </>
  );
}

interface WebhookDialogProps {
  opener: ReactNode;
  /** Left out, it makes a new one. */
  webhook?: Webhook;
  saved: (result: AppliedResource) => unknown;
}

export function WebhookDialog({ opener, webhook, saved }: WebhookDialogProps): ReactNode {
  const client = useClient();
  async function save(values: FormValues): Promise<void> {
    const [events, teams, address] = [values.all("event"), values.all("team"), values.optional("address")];
    if (events.length === 0) throw new Error("Choose at least one event.");
    const slack = { format: "slack", secret: address ? { value: address } : undefined } as const;
    const result = await client.call("saveWebhook", {
      name: webhook?.name ?? values.text("name"),
      description: values.optional("description"),
      ...(values.text("format") === "slack" ? slack : { url: address }),
      events,
      teams: teams.length > 0 ? teams : undefined,
      create_only: !webhook,
    });
    saved(result);
  }
  return (
    <FormDialog
      opener={opener}
      title={webhook ? `Change ${webhook.name}` : "New webhook"}
      about="You will own it. It is paused if you leave, or may no longer manage webhooks."
      verb={webhook ? "Save changes" : "Create webhook"}
      submit={save}
      wide
    >
      <Fields webhook={webhook} />
    </FormDialog>
  );
}

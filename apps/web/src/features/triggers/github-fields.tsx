import { type Trigger, TriggerDocument, type TriggerSettings } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { NewTabLink } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input, NameOptions, Select } from "../../components/fields.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts } from "../../components/page.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { SLOW_REFRESH_MS, useAll, useRead } from "../../lib/queries.ts";
import { AppNotices } from "../github/app-panel.tsx";

const EVENTS = {
  pull_request: "A pull request is opened or pushed to",
  label: "A label is added",
  mention: "Someone with write access mentions the App",
};

/** A comma between braces is part of a glob. */
function listIn(values: FormValues, name: string): string[] | undefined {
  return values
    .optional(name)
    ?.split(/\s*,\s*(?![^{}]*\})/)
    .filter(Boolean);
}

export function appIn(values: FormValues): { github?: string; repositories?: string[] } {
  return { github: values.optional("github"), repositories: listIn(values, "repositories") };
}

export function githubIn(values: FormValues): Partial<TriggerDocument> {
  const { github: connection, repositories } = appIn(values);
  if (values.all("event").length === 0) throw new Error("Choose at least one event.");
  return {
    connection,
    repositories,
    events: TriggerDocument.shape.events.parse(values.all("event")),
    labels: listIn(values, "labels"),
  };
}

/** The App and its repositories, which a template asks for too. */
export function AppFields({ settings }: { settings?: TriggerSettings }): ReactNode {
  const apps = useAll("listConnections", {}).data?.filter((one) => one.settings.app_id !== undefined && !one.person);
  const none = (
    <>
      There is none yet. Register one under <OrgLink to="connections">Connections</OrgLink>.
    </>
  );
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Select
        key={apps?.length}
        label="GitHub App"
        name="github"
        required
        defaultValue={settings?.connection}
        hint={apps?.length === 0 && none}
      >
        <NameOptions of={apps ?? []} />
      </Select>
      <Input
        label="Repositories"
        name="repositories"
        required
        placeholder="e.g. acme/*, !acme/secret-*"
        hint="Globs over owner/name, with commas between."
        defaultValue={settings?.repositories?.join(", ")}
      />
    </div>
  );
}

export function GitHubFields({ settings }: { settings?: TriggerSettings }): ReactNode {
  const [chosen, choose] = useState<string[]>(settings?.events ?? ["pull_request"]);
  const toggle = (event: string): void =>
    choose(chosen.includes(event) ? chosen.filter((one) => one !== event) : [...chosen, event]);
  return (
    <>
      <AppFields settings={settings} />
      <fieldset className="space-y-2">
        <legend className="font-medium">Events</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox
            key={event}
            name="event"
            value={event}
            label={label}
            checked={chosen.includes(event)}
            onChange={() => toggle(event)}
          />
        ))}
        <p className="text-xs text-muted">A pull request from a fork always gets an untrusted run.</p>
      </fieldset>
      {chosen.includes("label") && (
        <Input
          label="Labels"
          name="labels"
          required
          hint="Those that start a run, with commas between."
          defaultValue={settings?.labels?.join(", ")}
        />
      )}
    </>
  );
}

/** On a trigger's page. */
export function GitHubSource({ trigger: { connection: name = "", events, labels } }: { trigger: Trigger }): ReactNode {
  const { data: app } = useRead(
    "getGitHubApp",
    { name },
    { refetchInterval: ({ state }) => state.data !== undefined && SLOW_REFRESH_MS },
  );
  return (
    <>
      <Facts
        facts={{
          App: <OrgLink to={`connections/${name}`}>{name}</OrgLink>,
          Mention: events?.includes("mention") && app?.mention && <code className="text-xs">{app.mention}</code>,
          Labels: labels?.join(", "),
        }}
      />
      {app && <AppNotices app={app} />}
      {app?.install_url && <NewTabLink href={app.install_url}>Install on repositories</NewTabLink>}
    </>
  );
}

import { type Trigger, TriggerDocument, type TriggerSettings } from "@remit/contracts";
import type { ReactNode } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input, NameOptions, Select } from "../../components/fields.tsx";
import { Facts } from "../../components/page.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll } from "../../lib/queries.ts";

const EVENTS = {
  pull_request: "A pull request is opened or pushed to",
  label: "A label is added",
  mention: "Someone with write access mentions the App",
};

function listIn(values: FormValues, name: string): string[] | undefined {
  return values
    .optional(name)
    ?.split(/\s*,\s*/)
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
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Select
        key={apps?.length}
        label="GitHub App"
        name="github"
        required
        defaultValue={settings?.connection}
        hint={apps?.length === 0 && "There is none yet. Add one on the Connections page."}
      >
        <NameOptions of={apps ?? []} />
      </Select>
      <Input
        label="Repositories"
        name="repositories"
        required
        placeholder="e.g. acme/*"
        hint="Globs, with commas between."
        defaultValue={settings?.repositories?.join(", ")}
      />
    </div>
  );
}

export function GitHubFields({ settings }: { settings?: TriggerSettings }): ReactNode {
  const chosen: string[] = settings?.events ?? ["pull_request"];
  return (
    <>
      <AppFields settings={settings} />
      <fieldset className="space-y-2">
        <legend className="font-medium">Events</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox key={event} name="event" value={event} label={label} defaultChecked={chosen.includes(event)} />
        ))}
      </fieldset>
      <Input
        label="Labels"
        name="labels"
        hint="Those that start a run, with commas between."
        defaultValue={settings?.labels?.join(", ")}
      />
    </>
  );
}

/** On a trigger's page. */
export function GitHubSource({ trigger }: { trigger: Trigger }): ReactNode {
  return <Facts facts={{ App: trigger.connection, Labels: trigger.labels?.join(", ") }} />;
}

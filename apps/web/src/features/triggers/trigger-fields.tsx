import {
  type Agent,
  type Repository,
  type Trigger,
  TriggerDocument,
  type TriggerType,
  USUAL_RUNS_PER_HOUR,
} from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Choice } from "../../components/choice.tsx";
import { BudgetFields, Input, More, NameInput, NameOptions, Select, TextArea } from "../../components/fields.tsx";
import { ManagedWarning } from "../../components/origin.tsx";
import { budgetOf, type FormValues } from "../../lib/form-values.ts";
import { usableBy } from "../../lib/teams.ts";
import { PublishFields, publishOf } from "../publishing/publish-fields.tsx";
import { OversightSelect } from "../runs/oversight-select.tsx";
import { TYPES } from "./badges.tsx";
import { GitHubFields, githubIn } from "./github-fields.tsx";
import { ScheduleFields } from "./schedule.tsx";
import { WebhookFields, webhookIn } from "./webhook-fields.tsx";

const { shape } = TriggerDocument;
const TYPE_NAMES = Object.fromEntries(Object.entries(TYPES).map(([type, [name]]) => [type, name])) as Record<
  TriggerType,
  string
>;

const ANY_MEMBER = "{{ payload.some.member }} puts in a value, marked as untrusted data.";
const PLACEHOLDERS: Record<TriggerType, string> = {
  schedule: "{{ time }} is when it was due.",
  api: ANY_MEMBER,
  webhook: ANY_MEMBER,
  github:
    "{{ payload.pull_request.title }} puts in the title, marked as untrusted data. " +
    "{{ payload.merge_base }} is the commit to compare with, and {{ payload.comment.body? }} a mention.",
};

export function settingsIn(values: FormValues): Omit<TriggerDocument, "kind" | "version" | "name"> {
  const type = shape.type.parse(values.text("type"));
  const overlap = shape.overlap.parse(values.text("overlap"));
  return {
    description: values.optional("description"),
    type,
    ...(type === "webhook" && webhookIn(values)),
    ...(type === "github" && githubIn(values)),
    cron: values.optional("cron"),
    timezone: values.optional("timezone"),
    missed: values.text("missed") === "catch_up" ? "catch_up" : undefined,
    when: values.optional("when"),
    agent: values.text("agent"),
    repository: values.optional("repository"),
    ref: values.optional("ref"),
    task: values.text("task"),
    overlap: overlap === "allow" ? undefined : overlap,
    runs_per_hour: values.number("runs_per_hour"),
    autonomous: values.text("oversight") === "autonomous" || undefined,
    tier: values.checked("untrusted") ? "untrusted" : undefined,
    untrusted: values.checked("taints") || undefined,
    budget: budgetOf(values),
    publish: publishOf(values),
  };
}

export function RepositorySelect({ of, initial }: { of: Repository[]; initial?: string }): ReactNode {
  const fetched = of.filter(({ url }) => url !== null);
  const hint = fetched.length === 0 && "None has a URL yet. Register one under Settings, Repositories.";
  return (
    <Select label="Repository" name="repository" required defaultValue={initial} hint={hint}>
      <NameOptions of={fetched} />
    </Select>
  );
}

function Narrowing({ trigger, type }: { trigger?: Trigger; type: TriggerType }): ReactNode {
  return (
    <More
      title="Limits and publishing"
      open={Boolean(trigger?.runs_per_hour ?? trigger?.tier ?? trigger?.untrusted ?? trigger?.publish)}
    >
      <Input
        label="Runs an hour, at most"
        name="runs_per_hour"
        type="number"
        min={1}
        placeholder={type === "schedule" ? "No limit" : String(USUAL_RUNS_PER_HOUR)}
        defaultValue={trigger?.runs_per_hour}
      />
      <Checkbox
        label="Untrusted"
        name="untrusted"
        hint="A read-only workspace, no open host and no brokered tool."
        defaultChecked={trigger?.tier === "untrusted"}
      />
      <Checkbox
        label="Outsiders write what it receives"
        name="taints"
        hint="Its runs start tainted, so the standard policy asks before anything leaves."
        defaultChecked={trigger?.untrusted}
      />
      <PublishFields initial={trigger?.publish} />
    </More>
  );
}

interface FieldsProps {
  trigger?: Trigger;
  agents: Agent[];
  repositories: Repository[];
}

export function TriggerFields({ trigger, agents, repositories }: FieldsProps): ReactNode {
  const [type, setType] = useState(trigger?.type ?? "schedule");
  const [agent, setAgent] = useState(trigger?.agent ?? agents[0]?.name);
  const teamId = agents.find(({ name }) => name === agent)?.team_id;
  return (
    <>
      <ManagedWarning kind="trigger" by={trigger?.managed_by} />
      <input type="hidden" name="type" value={type} />
      {!trigger && <Choice label="Type" options={TYPE_NAMES} current={type} onChange={setType} />}
      <div className={`grid gap-4 ${trigger ? "" : "sm:grid-cols-2"}`}>
        {!trigger && <NameInput placeholder="e.g. nightly" />}
        <Input label="Description" name="description" maxLength={1000} defaultValue={trigger?.description} />
      </div>
      {type === "schedule" && <ScheduleFields settings={trigger} />}
      {type === "webhook" && <WebhookFields settings={trigger} />}
      {type === "github" && <GitHubFields settings={trigger} />}
      {type !== "schedule" && (
        <Input
          label="Only when"
          name="when"
          placeholder='e.g. payload.action == "opened"'
          hint="Optional. A CEL condition over payload and event."
          defaultValue={trigger?.when}
        />
      )}
      <div className="grid gap-4 sm:grid-cols-3">
        <Select
          label="Agent"
          name="agent"
          required
          value={agent}
          onChange={({ target }) => setAgent(target.value)}
          hint={agents.length === 0 && "There is none yet. Create one, or use a template."}
        >
          <NameOptions of={agents} />
        </Select>
        {type !== "github" && (
          <>
            <RepositorySelect of={repositories.filter((one) => usableBy(one, teamId))} initial={trigger?.repository} />
            <Input label="Ref" name="ref" placeholder="The default branch" defaultValue={trigger?.ref} />
          </>
        )}
      </div>
      <TextArea
        label="Task"
        name="task"
        required
        maxLength={20_000}
        hint={PLACEHOLDERS[type]}
        defaultValue={trigger?.task}
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <Select label="While an earlier run is live" name="overlap" defaultValue={trigger?.overlap}>
          <option value="allow">Start another</option>
          <option value="skip">Skip the new one</option>
          <option value="replace">Replace the earlier one</option>
        </Select>
        <OversightSelect autonomous={trigger?.autonomous} />
      </div>
      <Narrowing {...{ trigger, type }} />
      <BudgetFields budget={trigger?.budget} />
    </>
  );
}

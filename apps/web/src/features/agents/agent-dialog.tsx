import { type Agent, type Connection, Harness, type Policy } from "@remit/contracts";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import {
  BudgetFields,
  Input,
  NameInput,
  NameOptions,
  Select,
  TeamSelect,
  TextArea,
  useTeamsWith,
} from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { together, Unloaded } from "../../components/states.tsx";
import { ManagedWarning } from "../../components/origin.tsx";
import { ProductionSwitch } from "../../components/production.tsx";
import { budgetOf, type FormValues } from "../../lib/form-values.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { usableBy } from "../../lib/teams.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { SkillFields, skillsIn } from "../skills/skill-fields.tsx";
import { DEFAULT_POLICY } from "./defaults.ts";
import { ModelFields } from "./model-fields.tsx";
import { ReachFields, reachIn } from "./reach-fields.tsx";

interface FieldsProps {
  agent?: Agent;
  connections: Connection[];
  policies: Policy[];
}

function AgentFields({ agent, connections, policies }: FieldsProps): ReactNode {
  const document = agent?.document;
  const teams = useTeamsWith("agents:write");
  const [slug, setSlug] = useState(teams.find(({ id }) => id === (agent ?? connections[0])?.team_id)?.slug);
  const [policy, setPolicy] = useState(document?.policy ?? DEFAULT_POLICY);
  const team = teams.find((one) => one.slug === slug) ?? teams[0];
  const usable = connections.filter(
    (one) => usableBy(one, team?.id) && (!one.person || one.name === document?.connection),
  );
  return (
    <>
      <ManagedWarning kind="agent" by={agent?.managed_by} />
      {!agent && <NameInput placeholder="e.g. reviewer" />}
      <TeamSelect permission="agents:write" value={team?.slug} onChange={({ target }) => setSlug(target.value)} />
      <Input label="Description" name="description" maxLength={1000} defaultValue={document?.description} />
      <ModelFields document={document} connections={usable} />
      <Select
        label="Policy"
        name="policy"
        value={policy}
        onChange={({ target }) => setPolicy(target.value)}
        hint={policies.find(({ name }) => name === policy)?.document.description}
      >
        <NameOptions of={policies} />
      </Select>
      <TextArea
        label="Instructions"
        name="instructions"
        hint="Given to the agent with every task."
        defaultValue={document?.instructions}
      />
      <ProductionSwitch on={document?.production} />
      <ReachFields document={document} connections={usable} />
      <SkillFields document={document} teamId={team?.id} />
      <BudgetFields budget={document?.budget} />
    </>
  );
}

/** Creates an agent or, given one, publishes its next version. */
export function AgentDialog({ agent }: { agent?: Agent }): ReactNode {
  const client = useClient();
  const choices = together({ connections: useAll("listConnections", {}), policies: useAll("listPolicies", {}) });
  const refusal = useRefusal(agent?.document.custom ? "agents:custom" : "agents:write", agent?.team_id);

  function save(values: FormValues): Promise<unknown> {
    const { kind: _kind, ...kept } = agent?.document ?? ({ kind: "Agent", name: values.text("name") } as const);
    return client.call("saveAgent", {
      ...kept,
      team: values.optional("team") ?? agent?.document.team,
      description: values.optional("description"),
      harness: Harness.parse(values.text("harness")),
      connection: values.text("connection"),
      model: values.text("model"),
      policy: values.text("policy"),
      instructions: values.optional("instructions") && values.raw("instructions"),
      production: values.checked("production") || undefined,
      ...reachIn(values, agent?.document),
      ...skillsIn(values),
      budget: budgetOf(values),
      create_only: !agent,
    });
  }

  return (
    <FormDialog
      opener={
        <Button look={agent ? "plain" : "primary"} refusal={refusal}>
          {!agent && <Plus aria-hidden />}
          {agent ? "Edit" : "New agent"}
        </Button>
      }
      title={agent ? `Edit ${agent.name}` : "New agent"}
      about={
        agent
          ? "Saving adds a version. Runs that have started keep theirs."
          : "It runs Claude Code or Codex, with the model and policy that you choose."
      }
      verb={agent ? "Publish version" : "Create agent"}
      refusal={choices.data ? null : "The form has not loaded."}
      submit={save}
    >
      {choices.data ? <AgentFields agent={agent} {...choices.data} /> : <Unloaded query={choices} />}
    </FormDialog>
  );
}

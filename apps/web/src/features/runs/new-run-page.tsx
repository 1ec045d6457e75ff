"use client";

import { type Agent, type Repository, TrustTier } from "@remit/contracts";
import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { BudgetFields, NameOptions, Select, TextArea } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Notice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, together } from "../../components/states.tsx";
import { budgetOf, type FormValues } from "../../lib/form-values.ts";
import { useAll, useCreate, useOrg } from "../../lib/queries.ts";
import { usableBy } from "../../lib/teams.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { NoAgents } from "../agents/agents-page.tsx";
import { isOwnAgent } from "../agents/defaults.ts";
import { PublishFields, publishOf } from "../publishing/publish-fields.tsx";
import { OversightSelect } from "./oversight-select.tsx";
import { OwnConnections } from "./own-connections.tsx";
import { RepositoryFields } from "./repository-fields.tsx";

function NewRunForm({ agents, repositories }: { agents: Agent[]; repositories: Repository[] }): ReactNode {
  const [org, router, create] = [useOrg(), useRouter(), useCreate()];
  const [wanted, setWanted] = useQueryState("agent");
  const agent = agents.find(({ name }) => name === wanted) ?? agents.find(isOwnAgent) ?? agents[0];
  const refusal = useRefusal("runs:create", agent?.team_id);
  if (!agent) return <NoAgents />;

  async function start(values: FormValues): Promise<void> {
    const name = values.optional("repository");
    const run = await create("createRun", {
      agent: values.text("agent"),
      repository: name ? { name } : { url: values.text("url") },
      ref: values.optional("ref"),
      task: values.text("task"),
      autonomous: values.text("oversight") === "autonomous",
      tier: TrustTier.parse(values.text("tier")),
      budget: budgetOf(values),
      connections: values.all("connections"),
      publish: publishOf(values),
    });
    router.push(`/${org}/runs/${run.id}`);
  }

  const { model, policy, production } = agent.document;
  const hint = `${model}, under the ${policy} policy.${production ? " It is a production agent, so starting it needs a recent second factor." : ""}`;
  return (
    <Form verb="Start run" refusal={refusal} submit={start}>
      <Select
        label="Agent"
        name="agent"
        value={agent.name}
        onChange={({ target }) => setWanted(target.value)}
        hint={hint}
      >
        <NameOptions of={agents} />
      </Select>
      {!isOwnAgent(agent) && (
        <Notice tone="accent">
          This agent's model is scripted and knows only the sample's task. For your own,{" "}
          <OrgLink to="guide">add a model key</OrgLink>.
        </Notice>
      )}
      <RepositoryFields key={agent.team_id} repositories={repositories.filter((one) => usableBy(one, agent.team_id))} />
      <TextArea label="Task" name="task" rows={5} placeholder="What should the agent do?" required />
      <div className="grid gap-4 sm:grid-cols-2">
        <OversightSelect />
        <Select
          label="Trust tier"
          name="tier"
          hint="Choose untrusted if strangers wrote the task or the code. The workspace is then read-only."
        >
          <option value="trusted">Trusted</option>
          <option value="untrusted">Untrusted</option>
        </Select>
      </div>
      <OwnConnections agent={agent} />
      <PublishFields />
      <BudgetFields />
    </Form>
  );
}

export function NewRunPage(): ReactNode {
  const choices = together({ agents: useAll("listAgents", {}), repositories: useAll("listRepositories", {}) });
  return (
    <Page title="New run" about="The agent, its policies and the budget are frozen when the run starts." narrow>
      <div className="card p-4 sm:p-5">
        <Loaded query={choices}>{(data) => <NewRunForm {...data} />}</Loaded>
      </div>
    </Page>
  );
}

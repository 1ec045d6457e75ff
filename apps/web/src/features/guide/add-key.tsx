import type { ModelProvider } from "@remit/contracts";
import { type ReactNode, useRef, useState } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { More, TeamSelect } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Notice } from "../../components/notice.tsx";
import { together, Unloaded } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { DEFAULT_POLICY, isOwnAgent, PROVIDERS } from "../agents/defaults.ts";
import { AddressInput, KeyInput, ProviderSelect } from "../connections/model-inputs.tsx";

function freeName(wanted: string, taken: { name: string }[], count = 1): string {
  const name = count === 1 ? wanted : `${wanted}-${count}`;
  return taken.some((other) => other.name === name) ? freeName(wanted, taken, count + 1) : name;
}

export function AddKey(): ReactNode {
  const [org, client, refusal] = [useOrg(), useClient(), useRefusal("connections:write")];
  const existing = together({ agents: useAll("listAgents", {}), connections: useAll("listConnections", {}) });
  // If the agent fails after the connection is saved, the next try changes that connection and adds no second one.
  const saved = useRef<Partial<Record<ModelProvider, string>>>({});
  const [type, setType] = useState<ModelProvider>("anthropic");
  if (!existing.data) return <Unloaded query={existing} />;
  const { agents, connections } = existing.data;

  async function save(values: FormValues): Promise<void> {
    const team = values.optional("team");
    const connection = saved.current[type] ?? freeName(type, connections);
    const credential = { base_url: values.optional("base_url"), secret: { value: values.text("key") } };
    await client.call("saveConnection", {
      name: connection,
      type,
      team,
      ...credential,
      create_only: !saved.current[type],
    });
    saved.current[type] = connection;
    const { harness, models } = PROVIDERS[type];
    const agent = { name: "coder", harness, model: models[0], policy: DEFAULT_POLICY };
    await client.call("saveAgent", { ...agent, connection, team, create_only: true });
  }

  const ready = agents.find(isOwnAgent);
  if (ready) {
    return (
      <>
        <Notice tone="good">
          The agent {ready.name} is ready, on the {ready.document.policy} policy.
        </Notice>
        <ButtonLink look="primary" href={`/${org}/runs/new?agent=${ready.name}`}>
          Start a run
        </ButtonLink>
      </>
    );
  }
  return (
    <Form verb="Save the key" refusal={refusal} submit={save}>
      <p className="text-muted">
        Run on your own repository with an Anthropic or OpenAI key. This also creates an agent on the {DEFAULT_POLICY}{" "}
        policy, which edits and tests freely and asks before anything unlisted.
      </p>
      <ProviderSelect type={type} setType={setType} />
      <KeyInput />
      <TeamSelect permission="connections:write" />
      <More title="Use your own gateway">
        <AddressInput type={type} />
      </More>
    </Form>
  );
}

import { type AgentDocument, type Connection, type CustomHarness, Harness, isModelProvider } from "@remit/contracts";
import { type ReactNode, useId, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Input, NameOptions, Select } from "../../components/fields.tsx";
import { Section } from "../../components/page.tsx";
import { HARNESS_NAMES, PROVIDERS } from "./defaults.ts";

export function CustomBlock({ custom }: { custom: CustomHarness }): ReactNode {
  const members = Object.entries(custom).map(([name, value]) =>
    name === "tools"
      ? `tools:${custom.tools.map((tool) => `\n  - ${JSON.stringify(tool)}`).join("")}`
      : `${name}: ${JSON.stringify(value)}`,
  );
  return (
    <Section title="Custom harness" aside="Read-only here. Write it with remit apply.">
      <pre tabIndex={0} className="code-block max-h-56 overflow-y-auto overflow-x-hidden">
        <AgentText>{members.join("\n")}</AgentText>
      </pre>
    </Section>
  );
}

/** The harness decides which connections fit, and the connection which models are offered. */
export function ModelFields({
  document,
  connections,
}: {
  document?: AgentDocument;
  connections: Connection[];
}): ReactNode {
  const first = connections.map(({ type }) => type).find(isModelProvider) ?? "anthropic";
  const [harness, setHarness] = useState(document?.harness ?? PROVIDERS[first].harness);
  const provider = Object.values(PROVIDERS).find((one) => one.harness === harness);
  const usable = connections.filter(({ type }) => isModelProvider(type) && (!provider || PROVIDERS[type] === provider));
  const models = new Set([
    ...usable.flatMap((connection) => Object.keys(connection.models)),
    ...(provider?.models ?? []),
  ]);
  const kept = harness === document?.harness ? document : undefined;
  const modelsId = useId();
  // Changing a custom harness here would drop a block that no form can write again.
  const offered: Harness[] = harness === "custom" ? [harness] : ["claude-code", "codex"];
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-3">
        <Select
          label="Harness"
          name="harness"
          value={harness}
          onChange={({ target }) => setHarness(Harness.parse(target.value))}
        >
          {offered.map((option) => (
            <option key={option} value={option}>
              {HARNESS_NAMES[option]}
            </option>
          ))}
        </Select>
        <Select
          key={`connection ${harness}`}
          label="Connection"
          name="connection"
          defaultValue={kept?.connection}
          required
        >
          <NameOptions of={usable} />
        </Select>
        <Input
          key={`model ${harness}`}
          label="Model"
          name="model"
          list={modelsId}
          defaultValue={kept?.model ?? provider?.models[0]}
          required
        />
      </div>
      {usable.length === 0 && (
        <p role="status" className="text-wait">
          {HARNESS_NAMES[harness]} needs {provider ? `an ${provider.name}` : "a"} connection, and there is none yet. Add
          one on the Connections page.
        </p>
      )}
      <datalist id={modelsId}>
        <NameOptions of={[...models].map((name) => ({ name }))} />
      </datalist>
      {document?.custom && <CustomBlock custom={document.custom} />}
    </>
  );
}

import { isModelProvider, type Template, type TemplateChoices } from "@remit/contracts";
import type { ReactNode } from "react";
import { Input, NameOptions, Select, TeamSelect } from "../../components/fields.tsx";
import { Loaded, together } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { AppFields, appIn } from "./github-fields.tsx";
import { ownZone, ZoneInput } from "./schedule.tsx";
import { RepositorySelect } from "./trigger-fields.tsx";

export function choicesIn(values: FormValues): TemplateChoices {
  const optional = ["name", "team", "model", "policy", "repository", "timezone", "registry_host"] as const;
  return {
    ...Object.fromEntries(optional.map((name) => [name, values.optional(name)])),
    ...appIn(values),
    connection: values.text("connection"),
  };
}

export function TemplateFields({ template: { name, needs, takes } }: { template: Template }): ReactNode {
  const noPolicies = useRefusal("policies:write");
  const lists = together({
    connections: useAll("listConnections", {}),
    repositories: useAll("listRepositories", {}),
    policies: useAll("listPolicies", {}),
  });
  return (
    <Loaded query={lists}>
      {({ connections, repositories, policies }) => {
        const models = connections.filter(({ type, person }) => isModelProvider(type) && !person);
        return (
          <>
            <div className="grid gap-4 sm:grid-cols-2">
              <Input
                label="Name"
                name="name"
                required
                maxLength={63}
                defaultValue={name}
                hint="Of the agent, the policy and the trigger."
              />
              <Select
                label="Policy"
                name="policy"
                defaultValue={noPolicies ? "read-only" : ""}
                hint={noPolicies && `For the template's own: ${noPolicies}`}
              >
                <option value="" disabled={noPolicies !== null}>
                  A new one, from the template
                </option>
                <NameOptions of={policies} />
              </Select>
              <Select
                label="Model connection"
                name="connection"
                required
                hint={models.length === 0 && "There is none yet. Add one on the Connections page."}
              >
                <NameOptions of={models} />
              </Select>
              <Input label="Model" name="model" placeholder="The connection's usual one" />
              <TeamSelect permission="triggers:write" />
              {needs.includes("repository") && <RepositorySelect of={repositories} />}
              {takes.includes("timezone") && <ZoneInput defaultValue={ownZone()} />}
              {takes.includes("registry_host") && (
                <Input
                  label="Registry host"
                  name="registry_host"
                  placeholder="e.g. packages.example.com"
                  hint="Optional. The agent may reach it, to ask for advisories."
                />
              )}
            </div>
            {needs.includes("github") && <AppFields />}
          </>
        );
      }}
    </Loaded>
  );
}

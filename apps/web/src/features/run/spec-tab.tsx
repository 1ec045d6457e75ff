import type { Run } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { More } from "../../components/fields.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { PolicySource } from "../../components/policy-source.tsx";
import { Loaded } from "../../components/states.tsx";
import { useRead } from "../../lib/queries.ts";
import { RunFacts } from "./overview.tsx";

export function SpecTab({ run }: { run: Run }): ReactNode {
  return (
    <Loaded query={useRead("getRunSpec", { run_id: run.id }, { staleTime: "static" })}>
      {({ spec, hash }) => (
        <div className="grid grid-cols-1 gap-x-8 gap-y-5 p-4 lg:grid-cols-2">
          <div className="space-y-5">
            <RunFacts run={run} />
            <Section title="Authority" aside="Frozen when the run was created">
              <Facts
                facts={{
                  Harness: spec.harness,
                  Provider: spec.model.base_url,
                  Source: spec.source.kind === "url" ? spec.source.url : "an upload",
                  Tools: spec.tools.map(({ name }) => name).join(", "),
                  Skills: spec.skills?.map(({ name, version }) => `${name} v${version}`).join(", "),
                  Confined: spec.confined && "To what its skills declare",
                  "SHA-256": <code className="text-xs">{hash}</code>,
                }}
              />
            </Section>
            {spec.agent.instructions && (
              <Section title="Instructions">
                <AgentBlock>{spec.agent.instructions}</AgentBlock>
              </Section>
            )}
          </div>
          <Section title="Policies">
            {spec.policies.map((policy) => (
              <PolicySource key={policy.name} policy={policy} />
            ))}
            <More title="The whole RunSpec as JSON">
              <AgentBlock>{JSON.stringify(spec, null, 2)}</AgentBlock>
            </More>
          </Section>
        </div>
      )}
    </Loaded>
  );
}

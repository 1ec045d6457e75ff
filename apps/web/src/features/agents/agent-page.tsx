"use client";

import type { Agent, AgentVersion, BudgetDocument, Policy } from "@remit/contracts";
import { useParams } from "next/navigation";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { ButtonLink } from "../../components/button.tsx";
import { Facts, Page, Section } from "../../components/page.tsx";
import { PolicySource } from "../../components/policy-source.tsx";
import { Loaded, together } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { plural } from "../../lib/format.ts";
import { useAll, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { AgentDialog } from "./agent-dialog.tsx";

function describeBudget({ cost_usd, tokens, tool_calls, wall_clock }: BudgetDocument = {}): string {
  const calls = tool_calls !== undefined && plural(tool_calls, "tool call");
  return [cost_usd && `$${cost_usd}`, tokens && plural(tokens, "token"), calls, wall_clock].filter(Boolean).join(" · ");
}

function Version({ of: { version, document }, policies }: { of: AgentVersion; policies: Policy[] }): ReactNode {
  const policy = policies.find(({ name }) => name === document.policy);
  return (
    <div className="card space-y-5 p-4">
      <Section title={`Version ${version}`}>
        <Facts
          facts={{
            Description: document.description && <AgentText>{document.description}</AgentText>,
            Harness: document.harness,
            Model: document.model,
            Connection: document.connection,
            Budget: describeBudget(document.budget) || "As the policy sets it",
          }}
        />
      </Section>
      {document.instructions && (
        <Section title="Instructions">
          <AgentBlock>{document.instructions}</AgentBlock>
        </Section>
      )}
      <Section title="Policy" aside="As it stands today. Change it with remit apply.">
        {policy && <PolicySource policy={policy} />}
      </Section>
    </div>
  );
}

function History({ versions, policies }: { versions: AgentVersion[]; policies: Policy[] }): ReactNode {
  const [wanted, setWanted] = useQueryState("version", parseAsInteger);
  const shown = versions.find(({ version }) => version === wanted) ?? versions[0];
  return (
    <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-[15rem_minmax(0,1fr)]">
      <ul aria-label="Versions" className="card max-h-96 overflow-y-auto">
        {versions.map(({ version, published_by, published_at }, index) => (
          <li key={version} className="last:-mb-px">
            <button
              type="button"
              aria-current={version === shown?.version}
              onClick={() => setWanted(index === 0 ? null : version)}
              className="row aria-[current=true]:bg-accent-soft"
            >
              <span className="flex items-center justify-between font-medium">
                Version {version} {index === 0 && <Badge tone="good">Current</Badge>}
              </span>
              <span className="text-xs text-muted">
                {published_by?.name ?? "Remit"} · <Ago at={published_at} />
              </span>
            </button>
          </li>
        ))}
      </ul>
      {shown && <Version of={shown} policies={policies} />}
    </div>
  );
}

function Actions({ agent }: { agent: Agent }): ReactNode {
  return (
    <div className="flex gap-2">
      <AgentDialog agent={agent} />
      <ButtonLink
        look="primary"
        href={`/${useOrg()}/runs/new?agent=${agent.name}`}
        refusal={useRefusal("runs:create", agent.team_id)}
      >
        Start a run
      </ButtonLink>
    </div>
  );
}

export function AgentPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const agent = useAll("listAgents", {}).data?.find((one) => one.name === name);
  const history = together({ versions: useAll("listAgentVersions", { name }), policies: useAll("listPolicies", {}) });
  return (
    <Page title={name} about="Agent" actions={agent && <Actions agent={agent} />}>
      <Loaded query={history}>{(data) => <History {...data} />}</Loaded>
    </Page>
  );
}

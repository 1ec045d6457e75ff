"use client";

import type { Agent, AgentVersion, BudgetDocument, Policy } from "@remit/contracts";
import Link from "next/link";
import { useParams } from "next/navigation";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { ButtonLink } from "../../components/button.tsx";
import { ManagedBadge, OriginText } from "../../components/origin.tsx";
import { Facts, Page, Section } from "../../components/page.tsx";
import { PolicySource } from "../../components/policy-source.tsx";
import { ProductionBadge } from "../../components/production.tsx";
import { Loaded } from "../../components/states.tsx";
import { VersionList } from "../../components/version-list.tsx";
import { plural } from "../../lib/format.ts";
import { useAll, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { AgentSwitch } from "../security/switch.tsx";
import { useStopped } from "../security/use-stops.ts";
import { AgentDialog } from "./agent-dialog.tsx";
import { HARNESS_NAMES } from "./defaults.ts";
import { CustomBlock } from "./model-fields.tsx";

function describeBudget({ cost_usd, tokens, tool_calls, wall_clock }: BudgetDocument = {}): string {
  const calls = tool_calls !== undefined && plural(tool_calls, "tool call");
  return [cost_usd && `$${cost_usd}`, tokens && plural(tokens, "token"), calls, wall_clock].filter(Boolean).join(" · ");
}

function Version({ of: { version, document, origin }, policies }: { of: AgentVersion; policies: Policy[] }): ReactNode {
  const policy = policies.find(({ name }) => name === document.policy);
  const editor = `/${useOrg()}/policies/${document.policy}`;
  return (
    <div className="card space-y-5 p-4">
      <Section title={`Version ${version}`}>
        <Facts
          facts={{
            Description: document.description && <AgentText>{document.description}</AgentText>,
            Harness: HARNESS_NAMES[document.harness],
            Model: document.model,
            Image: document.image,
            Connection: document.connection,
            "Also uses": document.connections?.join(", "),
            "Only tools": document.only_tools && <AgentText>{document.only_tools.join(", ")}</AgentText>,
            Skills:
              document.skills &&
              `${document.skills.join(", ")}${document.confine_to_skills ? ", and it is confined to them" : ""}`,
            Notes: document.notes && "Kept between runs",
            Personal: document.personal_connections && "People may add their own connections",
            Production: document.production && "Yes",
            Budget: describeBudget(document.budget) || "As the policy sets it",
            "Applied from": origin && <OriginText origin={origin} />,
          }}
        />
      </Section>
      {document.custom && <CustomBlock custom={document.custom} />}
      {document.setup && (
        <Section
          title="Setup"
          aside={<AgentText>{`May reach ${document.setup.hosts.join(", ") || "no host"}`}</AgentText>}
        >
          <AgentBlock>{document.setup.commands.join("\n")}</AgentBlock>
        </Section>
      )}
      {document.mcp_servers?.map(({ name, command, tools }) => (
        <Section key={name} title={`MCP server ${name}`} aside={`In the sandbox, with ${plural(tools.length, "tool")}`}>
          <AgentBlock>{command.join(" ")}</AgentBlock>
        </Section>
      ))}
      {document.instructions && (
        <Section title="Instructions">
          <AgentBlock>{document.instructions}</AgentBlock>
        </Section>
      )}
      <Section
        title="Policy"
        aside={
          policy && (
            <>
              As it stands today ·{" "}
              <Link href={editor} className="link">
                Open in the editor
              </Link>
            </>
          )
        }
      >
        {policy ? <PolicySource policy={policy} /> : <p>{document.policy}</p>}
      </Section>
    </div>
  );
}

function History({ versions, policies }: { versions: AgentVersion[]; policies: Policy[] }): ReactNode {
  const [wanted, setWanted] = useQueryState("version", parseAsInteger);
  const shown = versions.find(({ version }) => version === wanted) ?? versions[0];
  return (
    <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-[15rem_minmax(0,1fr)]">
      <VersionList versions={versions} shown={shown?.version} select={setWanted} className="card max-h-96" />
      {shown && <Version of={shown} policies={policies} />}
    </div>
  );
}

function Actions({ agent }: { agent: Agent }): ReactNode {
  const [refusal, stopped] = [useRefusal("runs:create", agent.team_id), useStopped(agent.name)];
  return (
    <div className="flex flex-wrap justify-end gap-2">
      <AgentSwitch agent={agent} />
      <AgentDialog agent={agent} />
      <ButtonLink look="primary" href={`/${useOrg()}/runs/new?agent=${agent.name}`} refusal={refusal ?? stopped}>
        Start a run
      </ButtonLink>
    </div>
  );
}

export function AgentPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const agent = useAll("listAgents", {}).data?.find((one) => one.name === name);
  const stopped = useStopped(name);
  const history = useAll("listAgentVersions", { name });
  const policies = useAll("listPolicies", {}).data ?? [];
  return (
    <Page
      title={name}
      about={
        <>
          Agent <ProductionBadge on={agent?.document.production} /> <ManagedBadge by={agent?.managed_by ?? null} />{" "}
          {stopped && <Badge tone="bad">Stopped</Badge>}
        </>
      }
      actions={agent && <Actions agent={agent} />}
    >
      <Loaded query={history}>{(versions) => <History {...{ versions, policies }} />}</Loaded>
    </Page>
  );
}

import { DRILL_STAND_IN, type Run } from "@remit/contracts";
import { starterOf } from "@remit/core";
import type { ReactNode } from "react";
import { AgentMarkdown } from "../../components/agent-markdown.tsx";
import { AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { formatDate } from "../../lib/format.ts";
import { useTeamName } from "../../lib/teams.ts";
import { describeTaint, WorkspaceText } from "../trust/run-notices.tsx";

export function RunFacts({ run }: { run: Run }): ReactNode {
  const { agent, ref, commit, rerun_of } = run;
  return (
    <>
      <Section title="Task">
        <p className="wrap-anywhere whitespace-pre-wrap">
          <AgentText>{run.task}</AgentText>
        </p>
      </Section>
      <Section title="Run">
        <Facts
          facts={{
            Agent:
              agent.name === DRILL_STAND_IN.name ? (
                <OrgLink to="security/drills">{agent.name}</OrgLink>
              ) : (
                <OrgLink to={`agents/${agent.name}?version=${agent.version}`}>
                  {agent.name}, version {agent.version}
                </OrgLink>
              ),
            Model: run.model,
            Team: useTeamName(run.team_id),
            Repository: run.repository.name,
            Ref: ref && ref !== commit && <AgentText>{ref}</AgentText>,
            Commit: commit && <code className="text-xs">{commit}</code>,
            "Trust tier": run.tier,
            Tainted: describeTaint(run),
            Configuration: run.workspace && <WorkspaceText of={run.workspace} />,
            Oversight: run.autonomous ? "autonomous" : "waits for approvals",
            Started: `${formatDate(run.created_at)}, by ${starterOf(run)}`,
            Repeats: rerun_of && <OrgLink to={`runs/${rerun_of}`}>an earlier run</OrgLink>,
          }}
        />
      </Section>
    </>
  );
}

export function Overview({ run }: { run: Run }): ReactNode {
  return (
    <>
      {run.outcome?.code === "completed" && (
        <Section title="The agent's closing words">
          <AgentMarkdown>{run.outcome.message}</AgentMarkdown>
        </Section>
      )}
      <RunFacts run={run} />
      {run.usage.tool_calls > 0 && <Notice>Select a tool call to see why it was allowed, held or denied.</Notice>}
    </>
  );
}

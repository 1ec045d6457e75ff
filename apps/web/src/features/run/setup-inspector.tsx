import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { CommandBadge, SetupBadge } from "../../components/dependency-badges.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { formatDuration } from "../../lib/format.ts";
import type { CommandRow, SetupRow } from "../../lib/timeline.ts";
import { InspectorHeading, type InspectorProps } from "./inspector-heading.tsx";

export function CommandInspector({ row: { seq, step }, close }: InspectorProps<CommandRow>): ReactNode {
  return (
    <>
      <div className="space-y-2">
        <InspectorHeading title={`Setup command ${step.index + 1}`} seq={seq} close={close}>
          <CommandBadge step={step} />
        </InspectorHeading>
        <AgentBlock>{step.command}</AgentBlock>
      </div>
      <Section title="Log" aside={`It took ${formatDuration(step.duration_ms)}`}>
        {step.output ? (
          <AgentBlock>{step.output.replace(/^\n+/, "")}</AgentBlock>
        ) : (
          <p className="text-muted">No output.</p>
        )}
      </Section>
    </>
  );
}

function Paths({ title, note, paths }: { title: string; note: string; paths: string[] }): ReactNode {
  return (
    paths.length > 0 && (
      <Section title={title}>
        <p className="text-muted">{note}</p>
        <AgentBlock>{paths.join("\n")}</AgentBlock>
      </Section>
    )
  );
}

export function SetupInspector({ run, row: { seq, result }, close }: InspectorProps<SetupRow>): ReactNode {
  const { message, cache, left_out, restored } = result;
  return (
    <>
      <div className="space-y-2">
        <InspectorHeading title="Setup" seq={seq} close={close}>
          <SetupBadge result={result} />
        </InspectorHeading>
        <p className="wrap-anywhere">
          <AgentText>{message}</AgentText>
        </p>
      </div>
      {cache && (
        <Section title="Cache">
          <Facts
            facts={{
              Key: <code className="text-xs">{cache.key_hash.slice(0, 16)}</code>,
              "Made by":
                cache.run_id === run.id ? (
                  "this run"
                ) : (
                  <OrgLink to={`runs/${cache.run_id}`}>an earlier run, which has the log</OrgLink>
                ),
            }}
          />
        </Section>
      )}
      <Paths title="Left out of the diff" note="Setup made these, so they are not the agent's work." paths={left_out} />
      <Paths title="Put back" note="Setup changed these tracked files, and that was undone." paths={restored} />
    </>
  );
}

import { type Incident, StepName, type StepOutcome } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Ago } from "../../components/time.tsx";

const NAMES: Record<StepName, string> = {
  contain: "Contain",
  snapshot: "Snapshot",
  notify: "Notify",
  investigate: "Investigate",
  remediate: "Remediate",
  postmortem: "Postmortem",
};

const OUTCOMES: Record<StepOutcome, [label: string, tone: Tone]> = {
  done: ["Done", "good"],
  skipped: ["Skipped", "plain"],
  failed: ["Failed", "bad"],
  escalated: ["Escalated", "wait"],
};

function Evidence({ incident: { snapshot, run_id } }: { incident: Incident }): ReactNode {
  if (!snapshot) return null;
  return (
    <p className="text-xs text-muted">
      Hash <code title={snapshot.hash}>{snapshot.hash.slice(0, 16)}</code> ·{" "}
      {run_id ? (
        <>
          <OrgLink to={`runs/${run_id}?tab=diff`}>Diff</OrgLink> ·{" "}
          <OrgLink to={`runs/${run_id}?tab=evidence`}>Evidence</OrgLink>
        </>
      ) : (
        <OrgLink to="audit">Audit trail</OrgLink>
      )}
    </p>
  );
}

function Investigation({ incident: { finding, auditor_run_id } }: { incident: Incident }): ReactNode {
  if (!auditor_run_id) return null;
  return (
    <>
      {finding?.summary && <AgentBlock>{finding.summary}</AgentBlock>}
      <p className="text-xs text-muted">
        {finding?.summary && "These are the auditor's own words, and what it read may have misled it. "}
        <OrgLink to={`runs/${auditor_run_id}`}>The auditor's run</OrgLink>
      </p>
    </>
  );
}

export function Steps({ incident }: { incident: Incident }): ReactNode {
  return (
    <Panel title="Response">
      <Rows>
        {StepName.options.map((name) => {
          const step = incident.steps.find((one) => one.step === name);
          const coming: [string, Tone] = incident.next_step === name ? ["Under way", "accent"] : ["To come", "plain"];
          const [label, tone] = step ? OUTCOMES[step.outcome] : coming;
          return (
            <Row
              key={name}
              title={NAMES[name]}
              badges={<Badge tone={tone}>{label}</Badge>}
              detail={step?.detail}
              actions={
                step && (
                  <span className="text-xs text-muted">
                    <Ago at={step.at} />
                  </span>
                )
              }
            >
              {name === "snapshot" && <Evidence incident={incident} />}
              {name === "investigate" && <Investigation incident={incident} />}
            </Row>
          );
        })}
      </Rows>
    </Panel>
  );
}

import type { ConfigEffect } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { HARNESS_NAMES } from "../agents/defaults.ts";

type Kind = ConfigEffect["kind"];

const KINDS: Partial<Record<Kind, string>> = {
  hook: "Hook",
  mcp: "MCP server",
  skill: "Skill",
  sub_agent: "Sub-agent",
};

const GROUPS: { title: string; about?: string; kinds: Kind[] }[] = [
  {
    title: "What it executes",
    about:
      "These start in the sandbox without passing the gate. The files that they name are below; whatever those load in turn is not.",
    kinds: ["hook", "mcp"],
  },
  { title: "What the model is given", kinds: ["instructions", "skill", "sub_agent"] },
  { title: "What is never applied", kinds: ["ignored"] },
];

function Effect({ effect: { kind, name, path, harness, detail } }: { effect: ConfigEffect }): ReactNode {
  const executes = kind === "hook" || kind === "mcp";
  return (
    <Row
      title={<AgentText>{name}</AgentText>}
      badges={
        <>
          {KINDS[kind] && <Badge>{KINDS[kind]}</Badge>}{" "}
          {harness && <Badge tone="accent">{HARNESS_NAMES[harness]}</Badge>}
        </>
      }
      detail={<AgentText>{[name !== path && path, !executes && detail].filter(Boolean).join(" · ")}</AgentText>}
    >
      {executes && <AgentBlock>{detail}</AgentBlock>}
    </Row>
  );
}

export function Effects({ effects }: { effects: ConfigEffect[] }): ReactNode {
  return GROUPS.map(({ kinds, ...heading }) => {
    const own = effects.filter(({ kind }) => kinds.includes(kind));
    return (
      own.length > 0 && (
        <Panel key={heading.title} {...heading}>
          <Rows>
            {own.map((effect, index) => (
              <Effect key={index} effect={effect} />
            ))}
          </Rows>
        </Panel>
      )
    );
  });
}

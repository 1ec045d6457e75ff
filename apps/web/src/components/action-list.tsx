import type { JudgedAction } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "./agent-text.tsx";
import { StateBadge } from "./badge.tsx";

export function ActionList({ actions }: { actions: JudgedAction[] }): ReactNode {
  return (
    <ul className="space-y-1.5">
      {actions.map(({ kind, target, verdict, rule, reason }, index) => (
        <li key={index} className="grid grid-cols-[4rem_minmax(0,1fr)] gap-x-2 text-xs/5 wrap-anywhere">
          <StateBadge state={verdict} />
          <div>
            <span className="text-muted">{kind} </span>
            <code>
              <AgentText>{target}</AgentText>
            </code>
            <span className="text-muted">
              {" · "}
              {rule?.line ? `${rule.policy}, line ${rule.line}` : <AgentText>{reason}</AgentText>}
            </span>
          </div>
        </li>
      ))}
    </ul>
  );
}

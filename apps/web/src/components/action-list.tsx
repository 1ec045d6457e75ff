import type { JudgedAction } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "./agent-text.tsx";
import { StateBadge } from "./badge.tsx";

function groundOf({ kind, rule, reason }: JudgedAction): string {
  if (rule) return `${rule.policy}, ${rule.line === null ? `rule ${rule.index + 1}` : `line ${rule.line}`}`;
  return kind === "unknown" ? reason : "the policy's default";
}

export function ActionList({ actions }: { actions: JudgedAction[] }): ReactNode {
  return (
    <ul className="space-y-1.5">
      {actions.map((action, index) => (
        <li key={index} className="grid grid-cols-[4rem_minmax(0,1fr)] gap-x-2 text-xs/5 wrap-anywhere">
          <StateBadge state={action.verdict} />
          <div>
            <span className="text-muted">{action.kind} </span>
            <code>
              <AgentText>{action.target}</AgentText>
            </code>
            <span className="text-muted">
              {" · "}
              <AgentText>{groundOf(action)}</AgentText>
            </span>
          </div>
        </li>
      ))}
    </ul>
  );
}

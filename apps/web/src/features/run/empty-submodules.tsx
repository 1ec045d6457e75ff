import type { RunEvent } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { plural } from "../../lib/format.ts";

export function EmptySubmodules({ events }: { events: RunEvent[] }): ReactNode {
  const all = events.find((event) => event.type === "run.source_resolved")?.payload.submodules ?? [];
  const empty = all.filter(({ problem }) => problem !== null);
  if (empty.length === 0) return null;
  return (
    <Notice tone="wait">
      <details>
        <summary className="cursor-pointer">
          The agent got {plural(empty.length, "submodule")} as an empty folder.
        </summary>
        <ul className="space-y-1 pt-2">
          {empty.map(({ path, problem }) => (
            <li key={path}>
              <code className="text-xs">
                <AgentText>{path}</AgentText>
              </code>
              : <AgentText>{problem ?? ""}</AgentText>
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}

import type { ReactNode } from "react";
import { AgentText } from "./agent-text.tsx";

/** The gate quotes its subject in backticks. If the subject has backticks of its own, all of them stay in view. */
export function Reason({ children }: { children: string }): ReactNode {
  const [, before, subject, after] = /^([^`]*)`([^`]+)`([^`]*)$/.exec(children) ?? [];
  return (
    <p className="wrap-anywhere">
      <AgentText>{before ?? children}</AgentText>
      {subject && (
        <code className="rounded-sm bg-sunken px-1 text-[0.9em]">
          <AgentText>{subject}</AgentText>
        </code>
      )}
      <AgentText>{after ?? ""}</AgentText>
    </p>
  );
}

import type { ReactNode } from "react";
import { reveal } from "../lib/escapes.ts";

/** Text that an agent or a repository could have written. */
export function AgentText({ children }: { children: string }): ReactNode {
  return reveal(children).map(({ text, escaped }, index) =>
    escaped ? (
      <span key={index} className="escape" title="A hidden character, shown as its code">
        {text}
      </span>
    ) : (
      text
    ),
  );
}

export function AgentBlock({ children }: { children: string }): ReactNode {
  return (
    <pre className="code-block">
      <AgentText>{children}</AgentText>
    </pre>
  );
}

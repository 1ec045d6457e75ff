import type { ReactNode } from "react";
import { messageOf } from "../lib/api.ts";
import { AgentText } from "./agent-text.tsx";
import { type Tone, TONES } from "./badge.tsx";

export function Notice({ tone = "plain", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div role={tone === "bad" ? "alert" : "status"} className={`rounded-md px-3 py-2 wrap-anywhere ${TONES[tone]}`}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad">
      <AgentText>{messageOf(error)}</AgentText>
    </Notice>
  );
}

import type { ReactNode } from "react";
import type { DiffLine } from "../lib/diff.ts";
import { AgentText } from "./agent-text.tsx";

const LOOKS: Record<DiffLine["kind"], [sign: string, className: string]> = {
  file: ["", "border-b bg-sunken py-1.5 font-semibold"],
  note: ["", "bg-paper text-muted"],
  added: ["+", "bg-good-soft"],
  removed: ["−", "bg-bad-soft"],
  same: [" ", ""],
};

export function DiffRow({ line, numbered }: { line: DiffLine; numbered?: boolean }): ReactNode {
  const [sign, className] = LOOKS[line.kind];
  return (
    <div className={`flex gap-2 px-3 font-mono text-xs/5 whitespace-pre-wrap ${className}`}>
      {sign && numbered && (
        <span className="grid w-16 shrink-0 grid-cols-2 text-right whitespace-pre text-muted select-none">
          <span>{line.before}</span>
          <span>{line.after}</span>
        </span>
      )}
      {sign && <span className="shrink-0 text-muted select-none">{sign}</span>}
      <span className="min-w-0 wrap-anywhere">
        <AgentText>{line.text}</AgentText>
      </span>
    </div>
  );
}

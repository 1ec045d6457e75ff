import type { Run } from "@remit/contracts";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";

export interface InspectorProps<Row> {
  run: Run;
  row: Row;
  close: () => unknown;
}

interface HeadingProps {
  title: string;
  seq: number;
  close: () => unknown;
  /** Its badges. */
  children: ReactNode;
}

export function InspectorHeading({ title, seq, close, children }: HeadingProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Button aria-label="Back to the timeline" autoFocus className="lg:hidden" onClick={close}>
        <ArrowLeft aria-hidden />
      </Button>
      <h2 className="text-base font-semibold wrap-anywhere">
        <AgentText>{title}</AgentText>
      </h2>
      {children}
      <span className="ml-auto text-xs text-muted">Event {seq}</span>
    </div>
  );
}

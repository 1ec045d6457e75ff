import type { GateDecision, GateStage } from "@remit/contracts";
import { Ban, Check, Hand, type LucideIcon, Minus } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONES } from "../../components/badge.tsx";
import { Reason } from "../../components/reason.tsx";

type Stages = GateDecision["stages"];

const NAMES: Record<GateStage, string> = {
  budget: "Budget",
  surface: "Tool surface",
  schema: "Schema",
  trust: "Trust tier",
  policy: "Policy",
  approval: "Approval",
};

const OUTCOMES: Record<Stages[number]["outcome"], [Tone, LucideIcon]> = {
  passed: ["good", Check],
  denied: ["bad", Ban],
  held: ["wait", Hand],
  skipped: ["plain", Minus],
};

export function GateStages({ stages }: { stages: Stages }): ReactNode {
  return (
    <ol aria-label="Gate stages" className="space-y-1">
      {stages.map(({ stage, outcome, detail }) => {
        const [tone, Icon] = OUTCOMES[outcome];
        return (
          <li key={stage} className="grid grid-cols-[1.25rem_5rem_minmax(0,1fr)] gap-x-2 text-xs/5">
            <Icon
              role="img"
              aria-label={outcome}
              strokeWidth={3}
              className={`size-5 rounded-full p-1 ${TONES[tone]}`}
            />
            <span className="font-medium">{NAMES[stage]}</span>
            <div className="text-muted">
              <Reason>{outcome === "held" ? "Held for a person to decide." : detail}</Reason>
            </div>
          </li>
        );
      })}
    </ol>
  );
}

import type { RunStatus, Verdict } from "@remit/contracts";
import {
  Ban,
  Check,
  CircleDashed,
  Clock,
  Gauge,
  Hand,
  type LucideIcon,
  Minus,
  Play,
  UserCheck,
  UserX,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import type { CallState } from "../lib/timeline.ts";

export const TONES = {
  plain: "bg-sunken text-muted",
  accent: "bg-accent-soft text-accent",
  good: "bg-good-soft text-good",
  wait: "bg-wait-soft text-wait",
  bad: "bg-bad-soft text-bad",
};
export type Tone = keyof typeof TONES;

type State = RunStatus | CallState | Verdict;

const STATES: Record<State, [label: string, tone: Tone, icon: LucideIcon]> = {
  queued: ["Queued", "plain", CircleDashed],
  preparing: ["Preparing", "accent", CircleDashed],
  running: ["Running", "accent", Play],
  awaiting_approval: ["Awaiting approval", "wait", Hand],
  completed: ["Completed", "good", Check],
  failed: ["Failed", "bad", X],
  cancelled: ["Cancelled", "plain", Minus],
  budget_exceeded: ["Budget exceeded", "bad", Gauge],
  allowed: ["Allowed", "good", Check],
  blocked: ["Denied", "bad", Ban],
  withheld: ["Withheld", "bad", Ban],
  pending: ["Waiting", "wait", Hand],
  approved: ["Approved", "good", UserCheck],
  denied: ["Denied", "bad", UserX],
  expired: ["Expired", "plain", Clock],
  withdrawn: ["Withdrawn", "plain", Minus],
  allow: ["Allow", "good", Check],
  ask: ["Ask", "wait", Hand],
  deny: ["Deny", "bad", Ban],
};

export function labelOf(state: State): string {
  return STATES[state][0];
}

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={`inline-flex h-5 w-fit max-w-full shrink-0 items-center gap-1 overflow-hidden rounded px-1.5 text-xs font-medium whitespace-nowrap ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}

export function StateBadge({ state }: { state: State }): ReactNode {
  const [label, tone, Icon] = STATES[state];
  return (
    <Badge tone={tone}>
      <Icon aria-hidden className="size-3" strokeWidth={2.5} />
      {label}
    </Badge>
  );
}

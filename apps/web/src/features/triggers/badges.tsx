import type { ReceiptOutcome, Trigger, TriggerType } from "@remit/contracts";
import { CalendarClock, GitPullRequest, KeyRound, type LucideIcon, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../components/badge.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";

export const TYPES: Record<TriggerType, [name: string, icon: LucideIcon]> = {
  schedule: ["Schedule", CalendarClock],
  api: ["API", KeyRound],
  webhook: ["Webhook", Webhook],
  github: ["GitHub", GitPullRequest],
};

export const OUTCOMES: Record<ReceiptOutcome, [name: string, tone: Tone]> = {
  started: ["Started", "good"],
  ignored: ["Ignored", "plain"],
  skipped: ["Skipped", "wait"],
  refused: ["Refused", "bad"],
};

export function TypeBadge({ type }: { type: TriggerType }): ReactNode {
  const [name, Icon] = TYPES[type];
  return (
    <Badge>
      <Icon aria-hidden className="size-3" />
      {name}
    </Badge>
  );
}

export function OutcomeBadge({ outcome }: { outcome: ReceiptOutcome }): ReactNode {
  const [name, tone] = OUTCOMES[outcome];
  return <Badge tone={tone}>{name}</Badge>;
}

export function TriggerBadges({ of: { type, paused, team_id, managed_by } }: { of: Trigger }): ReactNode {
  return (
    <span className="inline-flex flex-wrap gap-1.5 align-middle">
      <TypeBadge type={type} />
      {paused && <Badge tone="wait">Paused</Badge>}
      <TeamBadge id={team_id} />
      <ManagedBadge by={managed_by} />
    </span>
  );
}

import type { DeliveryAttempt, DeliveryStatus, Webhook } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../components/badge.tsx";
import { CopyField, ShownOnce } from "../../components/copy.tsx";

export const STATUSES: Record<Webhook["status"] | DeliveryStatus, [label: string, tone: Tone]> = {
  active: ["Active", "good"],
  failing: ["Failing", "wait"],
  paused: ["Paused", "plain"],
  disabled: ["Disabled", "bad"],
  pending: ["Pending", "wait"],
  delivered: ["Delivered", "good"],
  failed: ["Failed", "bad"],
};

export function StatusBadge({ status }: { status: keyof typeof STATUSES }): ReactNode {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function answerOf({ http_status }: DeliveryAttempt): string {
  return http_status === null ? "No answer" : `HTTP ${http_status}`;
}

export function SecondTime({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} className="shrink-0 tabular-nums">
      {new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}
    </time>
  );
}

export function FreshSecret({ name, secret }: { name: string; secret: string }): ReactNode {
  return (
    <ShownOnce what={`the signing secret of ${name}`}>
      <CopyField label="Signing secret">{secret}</CopyField>
    </ShownOnce>
  );
}

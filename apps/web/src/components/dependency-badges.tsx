import type { SetupResult, SetupStep } from "@remit/contracts";
import type { ReactNode } from "react";
import type { HostRow } from "../lib/timeline.ts";
import { Badge, StateBadge, type Tone } from "./badge.tsx";

const RESULTS: Record<SetupResult["result"], [label: string, tone: Tone]> = {
  ran: ["Done", "good"],
  cached: ["Cache hit", "accent"],
  failed: ["Failed", "bad"],
  skipped: ["Skipped", "plain"],
};

export function HostBadge({ row: { decision, connections } }: { row: HostRow }): ReactNode {
  const { verdict, stage } = decision;
  if (connections.every(({ failure }) => failure !== undefined)) return <StateBadge state="failed" />;
  return <StateBadge state={verdict === "deny" ? "blocked" : stage === "approval" ? "approved" : "allowed"} />;
}

export function CommandBadge({ step: { exit_code } }: { step: SetupStep }): ReactNode {
  if (exit_code === 0) return <Badge tone="good">Done</Badge>;
  return <Badge tone="bad">{exit_code === null ? "Stopped" : `Exit code ${exit_code}`}</Badge>;
}

export function SetupBadge({ result: { result } }: { result: SetupResult }): ReactNode {
  const [label, tone] = RESULTS[result];
  return <Badge tone={tone}>{label}</Badge>;
}

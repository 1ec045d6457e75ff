import { type Actor, triggerIdOf } from "@remit/contracts";
import { endpointLabel, formatUsd } from "@remit/core";
import { CornerDownRight } from "lucide-react";
import type { ReactNode } from "react";
import { summariseCall } from "../lib/call-input.ts";
import { formatDuration, plural } from "../lib/format.ts";
import { useAll } from "../lib/queries.ts";
import { type CallRow, type HostRow, remarkOn, type Row, stateOf } from "../lib/timeline.ts";
import { AgentMarkdown } from "./agent-markdown.tsx";
import { AgentText } from "./agent-text.tsx";
import { Badge, StateBadge } from "./badge.tsx";
import { CommandBadge, HostBadge, SetupBadge } from "./dependency-badges.tsx";

function By({ actor }: { actor: Actor }): ReactNode {
  const members = useAll("listMembers", {}).data;
  if (triggerIdOf(actor)) return " by its trigger";
  if (actor.kind === "system" || actor.kind === "run") return " by Remit";
  const name = members?.find(({ id }) => id === (actor.on_behalf_of ?? actor.id))?.name;
  if (actor.kind !== "token") return ` by ${name ?? "a member"}`;
  // A service token acts for no member of the list.
  return name ? ` by ${name}, with an API token` : ` by ${members ? "a service token" : "a token"}`;
}

function SubAgent(): ReactNode {
  return (
    <Badge tone="accent">
      <CornerDownRight aria-hidden className="size-3" />
      Sub-agent
    </Badge>
  );
}

interface LineProps {
  lead?: ReactNode;
  name: string;
  subject: string;
  remarks: (string | false | null | undefined)[];
  badge: ReactNode;
}

function Line({ lead, name, subject, remarks, badge }: LineProps): ReactNode {
  const remark = remarks.filter(Boolean).join(" · ");
  return (
    <span className="flex items-center gap-2">
      {lead}
      <span className="max-w-32 shrink-0 sm:max-w-64 truncate font-medium">
        <AgentText>{name}</AgentText>
      </span>
      <code className="min-w-0 flex-1 truncate text-xs">
        <AgentText>{subject}</AgentText>
      </code>
      {remark && <span className="truncate text-xs text-muted max-sm:max-w-16">{remark}</span>}
      {badge}
    </span>
  );
}

function Call({ row }: { row: CallRow }): ReactNode {
  const { tool, sub_agent } = row.decision;
  return (
    <Line
      lead={sub_agent !== null && <SubAgent />}
      name={tool}
      subject={summariseCall(row.decision)}
      remarks={[row.result?.is_error && "error", remarkOn(row)]}
      badge={<StateBadge state={stateOf(row)} />}
    />
  );
}

function Host({ row }: { row: HostRow }): ReactNode {
  const { decision, connections } = row;
  const failed = connections.filter(({ failure }) => failure !== undefined).length;
  return (
    <Line
      name={decision.registry ? "Registry" : "Proxy"}
      subject={decision.registry?.name ?? endpointLabel(decision)}
      remarks={[
        failed > 0 && failed < connections.length && `${failed} failed`,
        connections.length > 1 && `× ${connections.length}`,
      ]}
      badge={<HostBadge row={row} />}
    />
  );
}

export function TimelineRow({ row }: { row: Row }): ReactNode {
  switch (row.kind) {
    case "call":
      return <Call row={row} />;
    case "host":
      return <Host row={row} />;
    case "command": {
      const { command, duration_ms } = row.step;
      const subject = command.replaceAll("\n", " ⏎ ");
      const badge = <CommandBadge step={row.step} />;
      return <Line name="Setup" subject={subject} remarks={[formatDuration(duration_ms)]} badge={badge} />;
    }
    case "setup":
      return (
        <span className="flex items-center justify-between gap-2">
          <span className="truncate">
            <AgentText>{row.result.message}</AgentText>
          </span>
          <SetupBadge result={row.result} />
        </span>
      );
    case "step":
      if (row.identity) {
        return (
          <details className="text-xs/5 wrap-anywhere text-muted">
            <summary className="w-fit cursor-pointer">{row.text}, with an identity of its own</summary>
            <p className="font-mono">{row.identity.id}</p>
            <p>
              SHA-256 of its key: <span className="font-mono">{row.identity.key_sha256}</span>
            </p>
          </details>
        );
      }
      return (
        <p className="text-xs/5 text-muted">
          {row.text}
          {row.actor && <By actor={row.actor} />}
        </p>
      );
    case "words":
      return (
        <div className="text-muted">
          {row.subAgent !== null && <SubAgent />}
          <AgentMarkdown>{row.text}</AgentMarkdown>
        </div>
      );
    case "failure":
      return (
        <p className="wrap-anywhere text-bad">
          {row.subAgent !== null && <SubAgent />} <AgentText>{row.text}</AgentText>
        </p>
      );
    case "ending":
      return (
        <p className="flex items-center gap-2 text-xs text-muted">
          <StateBadge state={row.outcome.status} />
          {plural(row.outcome.usage.tool_calls, "tool call")} · {formatUsd(row.outcome.usage.cost_nano_usd)}
        </p>
      );
  }
}

import type { Actor, ApprovalStatus, RunPayload } from "@remit/contracts";

interface Placed {
  seq: number;
  at: string;
}

export interface CallRow extends Placed {
  kind: "call";
  decision: RunPayload<"tool.decision">;
  approval?: { id: string; status: ApprovalStatus };
  /** Who was added to its approvers after a wait. */
  escalatedTo?: string[];
  /** Its approval also let later commands through. */
  gaveGrant?: boolean;
  /** It was allowed, but its reply stopped the run. */
  withheld?: boolean;
  /** The MCP server that Remit sent it to. */
  sentTo?: string;
  result?: RunPayload<"tool.result">;
}

/** The connections to one host that were decided alike, with no call between them. */
export interface HostRow extends Placed {
  kind: "host";
  decision: RunPayload<"host.decision">;
  connections: (Placed & { decision: RunPayload<"host.decision">; failure?: string })[];
}

export interface CommandRow extends Placed {
  kind: "command";
  step: RunPayload<"setup.ran">;
}

export interface SetupRow extends Placed {
  kind: "setup";
  result: RunPayload<"setup.finished">;
}

/** A row that the inspector has more to say about. */
export type Inspected = CallRow | HostRow | CommandRow | SetupRow;

export type Row =
  | Inspected
  | (Placed & { kind: "words" | "failure"; text: string; subAgent: string | null })
  | (Placed & { kind: "step"; text: string; actor?: Actor; identity?: RunPayload<"run.started">["identity"] })
  | (Placed & { kind: "ending"; outcome: RunPayload<"run.finished"> });

export type CallState = "allowed" | "blocked" | "withheld" | ApprovalStatus;

export function stateOf({ decision, approval, withheld }: CallRow): CallState {
  if (withheld) return "withheld";
  if (decision.verdict === "ask") return approval?.status ?? "pending";
  return decision.verdict === "allow" ? "allowed" : "blocked";
}

/** The policy asked, and the run was autonomous, so the fallback answered. */
export function usedFallback({ decision: { policy_verdict, verdict, facts, grants_used } }: CallRow): boolean {
  return policy_verdict === "ask" && verdict !== "ask" && facts.autonomous && !grants_used?.length;
}

const OUTCOME_REMARKS = { not_sent: "not sent", unknown: "outcome unknown", repeated: "repeated" };

/** What a call's state alone does not say about how it came about. */
export function remarkOn(row: CallRow): string | null {
  if (row.decision.grants_used?.length) return "by a grant";
  if (usedFallback(row)) return "by the fallback";
  if (row.result?.outcome && row.result.outcome !== "answered") return OUTCOME_REMARKS[row.result.outcome];
  if (row.gaveGrant) return "gave a grant";
  return row.escalatedTo ? "escalated" : null;
}

export function isInspected(row: Row): row is Inspected {
  return ["call", "host", "command", "setup"].includes(row.kind);
}

export function isWaiting(row: Row): row is CallRow {
  return row.kind === "call" && stateOf(row) === "pending";
}

import type { FinalStatus, OutcomeCode, RunStatus } from "@remit/contracts";

export function isFinished(status: RunStatus): status is FinalStatus {
  return status === "completed" || status === "failed" || status === "cancelled" || status === "budget_exceeded";
}

/** Whether the run has an agent that may call the gateway. */
export function isLive(status: RunStatus): boolean {
  return status === "running" || status === "awaiting_approval";
}

export function statusFor(code: OutcomeCode): FinalStatus {
  if (code === "approval_expired" || code === "stopped") return "cancelled";
  return code === "completed" || code === "cancelled" || code === "budget_exceeded" ? code : "failed";
}

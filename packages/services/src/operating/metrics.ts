import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Backlog } from "./backlog.ts";

export interface Metrics {
  registry: Registry;
  requests: Histogram<"method" | "route" | "status">;
  modelCalls: Histogram<"dialect" | "outcome">;
  decisions: Counter<"verdict" | "stage">;
  runsFinished: Counter<"status" | "outcome">;
}

const BACKLOG: Record<keyof Backlog, [name: string, help: string]> = {
  queued: ["remit_runs_queued", "Runs that wait for a worker."],
  queuedSeconds: ["remit_runs_queued_oldest_seconds", "How long the oldest queued run has waited."],
  live: ["remit_runs_live", "Runs that a worker holds."],
  approvals: ["remit_approvals_pending", "Approvals that wait for a person."],
  approvalSeconds: ["remit_approvals_pending_oldest_seconds", "How long the oldest of them has waited."],
  unsignedSeconds: ["remit_signing_lag_seconds", "The age of the oldest event that no checkpoint covers."],
};

/** Every label's values come from a list in Remit's code. None names a tenant, a model or a tool. */
export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  return {
    registry,
    requests: new Histogram({
      name: "remit_http_request_duration_seconds",
      help: "Requests to the API and the gateway.",
      labelNames: ["method", "route", "status"],
      buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60],
      registers,
    }),
    modelCalls: new Histogram({
      name: "remit_model_call_duration_seconds",
      help: "Calls to a model provider, until the reply's end.",
      labelNames: ["dialect", "outcome"],
      buckets: [0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320],
      registers,
    }),
    decisions: new Counter({
      name: "remit_gate_decisions_total",
      help: "Tool calls that the gate decided.",
      labelNames: ["verdict", "stage"],
      registers,
    }),
    runsFinished: new Counter({
      name: "remit_runs_finished_total",
      help: "Runs that this process ended.",
      labelNames: ["status", "outcome"],
      registers,
    }),
  };
}

export function renderBacklog(backlog: Backlog): Promise<string> {
  const registry = new Registry();
  for (const [key, [name, help]] of Object.entries(BACKLOG)) {
    new Gauge({ name, help, registers: [registry] }).set(backlog[key as keyof Backlog]);
  }
  return registry.metrics();
}

import type { RunEntry, RunSpec } from "@remit/contracts";
import type { Logger } from "../platform/log.ts";
import type { Metrics } from "./metrics.ts";
import type { OperatingSettings } from "./settings.ts";

export interface Served {
  method: string;
  /** A pattern from Remit's code, and never the path that was asked for. */
  route: string;
  status: number;
  requestId?: string;
}

/**
 * All that metrics and traces are told, so that this one file shows what they can hold. Each `began` is from
 * `performance.now()`.
 */
export interface Telemetry {
  metrics: Metrics | undefined;
  served(began: number, request: Served): void;
  /** One request's way through the facade, with any wait for a person. */
  exchanged(began: number, spec: RunSpec, requestId: string): void;
  calledModel(began: number, spec: RunSpec, requestId: string, outcome: "replied" | "failed" | "abandoned"): void;
  worked(began: number, spec: RunSpec, step: "agent" | "conclude"): void;
  /** For each of a run's events, once its transaction has committed. */
  committed(began: number, run: { id: string; createdAt?: Date }, entry: RunEntry): void;
  close(): Promise<void>;
}

const METHODS = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]);

/** Neither library is loaded unless it is asked for. */
export async function openTelemetry(
  name: string,
  settings: Pick<OperatingSettings, "ops" | "traces">,
  log: Logger,
): Promise<Telemetry> {
  const metrics = settings.ops && (await import("./metrics.ts")).createMetrics();
  const traces = settings.traces && (await import("./traces.ts")).openTraces(name, settings.traces, log);
  const since = (began: number): number => performance.now() - began;

  return {
    metrics,
    served(began, { route, status, requestId, ...request }) {
      const method = METHODS.has(request.method) ? request.method : "_OTHER";
      metrics?.requests.observe({ method, route, status }, since(began) / 1000);
      // A request to the gateway has its span in its run's trace.
      if (name !== "web") return;
      traces?.record({
        name: `${method} ${route}`,
        ms: since(began),
        kind: "SERVER",
        failed: status >= 500,
        attributes: {
          "http.request.method": method,
          "http.route": route,
          "http.response.status_code": status,
          "remit.request_id": requestId,
        },
      });
    },
    exchanged: (began, { run_id: runId }, requestId) =>
      traces?.record({
        name: "model.request",
        ms: since(began),
        runId,
        kind: "SERVER",
        attributes: { "remit.request_id": requestId },
      }),
    calledModel(began, { run_id: runId, model: { dialect } }, requestId, outcome) {
      metrics?.modelCalls.observe({ dialect, outcome }, since(began) / 1000);
      traces?.record({
        name: "model.call",
        ms: since(began),
        runId,
        kind: "CLIENT",
        failed: outcome === "failed",
        attributes: { "remit.request_id": requestId, "remit.dialect": dialect, "remit.outcome": outcome },
      });
    },
    worked: (began, { run_id: runId }, step) => traces?.record({ name: `run.${step}`, ms: since(began), runId }),
    committed(began, { id: runId, createdAt }, { type, payload }) {
      if (type === "tool.decision") {
        const { verdict, stage } = payload;
        metrics?.decisions.inc({ verdict, stage });
        const attributes = { "remit.verdict": verdict, "remit.stage": stage };
        traces?.record({ name: type, ms: since(began), runId, attributes });
      } else if (type === "run.finished") {
        const { status, code: outcome } = payload;
        metrics?.runsFinished.inc({ status, outcome });
        traces?.record({
          name: "run",
          ms: createdAt ? Date.now() - createdAt.getTime() : since(began),
          runId,
          isRun: true,
          failed: status === "failed",
          attributes: { "remit.status": status, "remit.outcome": outcome },
        });
      } else if (type === "run.created" || type === "run.started" || type === "approval.decided") {
        traces?.record({ name: type, ms: since(began), runId });
      }
    },
    close: async () => traces?.close(),
  };
}

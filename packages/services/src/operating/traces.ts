import { hash } from "node:crypto";
import { type Attributes, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, TraceFlags } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  RandomIdGenerator,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Logger } from "../platform/log.ts";
import type { TraceSettings } from "./settings.ts";

/** Something that has just ended. */
export interface Span {
  name: string;
  ms: number;
  /** Without one, the span is a trace of its own. */
  runId?: string | undefined;
  /** The span of the whole run, which is the parent of all its others. */
  isRun?: boolean;
  kind?: "SERVER" | "CLIENT";
  failed?: boolean;
  attributes?: Attributes;
}

export interface Traces {
  record(span: Span): void;
  close(): Promise<void>;
}

/** A collector that does not answer must not hold up a stop. */
const FLUSH_MS = 1500;

/** Every process derives the same ids, so nothing need be stored or passed on, and a sandbox has no say in them. */
function idsOf(runId: string): { traceId: string; spanId: string } {
  return { traceId: runId.replaceAll("-", ""), spanId: hash("sha256", runId).slice(0, 16) };
}

/** The SDK drops a failed batch in silence. */
function reporting(exporter: SpanExporter, log: Logger): SpanExporter {
  let working = true;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && working) log.warn({ err: result.error }, "traces cannot be sent, and are being dropped");
        working = !result.error;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** The provider is not made the global one, or libraries would add spans that hold addresses and queries. */
export function openTraces(name: string, { url, headers, ratio }: TraceSettings, log: Logger): Traces {
  const random = new RandomIdGenerator();
  let fixed: ReturnType<typeof idsOf> | undefined;
  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": `remit-${name}` }))
      .merge(detectResources({ detectors: [envDetector] })),
    // By the trace's id alone, so that every process keeps the same runs.
    sampler: new TraceIdRatioBasedSampler(ratio),
    idGenerator: {
      generateTraceId: () => fixed?.traceId ?? random.generateTraceId(),
      generateSpanId: () => fixed?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor({ exporter: reporting(new OTLPTraceExporter({ url, headers }), log) })],
  });
  const tracer = provider.getTracer("remit");

  return {
    record({ name, ms, runId, isRun, kind, failed, attributes }) {
      const ids = runId ? idsOf(runId) : undefined;
      const parent = ids && !isRun && { ...ids, traceFlags: TraceFlags.SAMPLED, isRemote: true };
      const end = Date.now();
      fixed = isRun ? ids : undefined;
      const span = tracer.startSpan(
        name,
        {
          startTime: end - ms,
          kind: SpanKind[kind ?? "INTERNAL"],
          attributes: { ...attributes, "remit.run_id": runId },
        },
        parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
      );
      if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(end);
    },
    close: () =>
      new Promise((resolve) => {
        const timer = setTimeout(resolve, FLUSH_MS);
        const done = (): void => resolve(clearTimeout(timer));
        provider.shutdown().then(done, done);
      }),
  };
}

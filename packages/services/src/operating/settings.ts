import { isAbsolute } from "node:path";
import { unescape } from "node:querystring";
import type { OwnService } from "@remit/egress";
import { z } from "zod";
import { outsideService, parseHostAndPort } from "../platform/addresses.ts";
import { whole } from "../platform/setting-types.ts";

export type ServerName = "web" | "gateway" | "worker";

export interface TraceSettings {
  url: string;
  headers: Record<string, string>;
  /** The share of traces that is kept. */
  ratio: number;
}

export interface OperatingSettings {
  /** One setting gives all three ports, so that servers can share it and each knows the others'. */
  ops: { host: string; ports: Record<ServerName, number> } | undefined;
  traces: TraceSettings | undefined;
  drainSeconds: number;
}

const SAMPLERS = ["always_on", "always_off", "traceidratio"].flatMap((name) => [name, `parentbased_${name}`]);

const Collector = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// address" }).optional();
const Protocol = z
  .enum(["http/json", "http/protobuf"], { error: "must be http/json, since Remit sends OTLP over HTTP" })
  .optional();
const HeaderList = z
  .string()
  .regex(/^\s*[\w-]+\s*=[^,]+(,\s*[\w-]+\s*=[^,]+)*$/, { error: "must be NAME=VALUE pairs, separated by commas" })
  .optional();
const PemFile = z.string().refine(isAbsolute, { error: "must be an absolute path" }).optional();

export const OperatingEnvironment = z.object({
  REMIT_OPS_LISTEN: z
    .string()
    .transform(parseHostAndPort)
    .refine((at) => at && at.port <= 65_533, { error: "must be a host and a port, such as 127.0.0.1:9464" })
    .optional(),
  REMIT_DRAIN_SECONDS: whole(0, 86_400).default(20),
});

/** The exporter reads those that are not used below by itself. They are here to be checked, and passed on. */
export const TraceEnvironment = z.object({
  OTEL_EXPORTER_OTLP_ENDPOINT: Collector,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: Collector,
  OTEL_EXPORTER_OTLP_HEADERS: HeaderList,
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: HeaderList,
  OTEL_EXPORTER_OTLP_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_TIMEOUT: whole(1, 600_000).optional(),
  OTEL_EXPORTER_OTLP_COMPRESSION: z.enum(["gzip", "none"], { error: "must be gzip or none" }).optional(),
  OTEL_EXPORTER_OTLP_CERTIFICATE: PemFile,
  OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: PemFile,
  OTEL_EXPORTER_OTLP_CLIENT_KEY: PemFile,
  OTEL_RESOURCE_ATTRIBUTES: z.string().optional(),
  OTEL_SERVICE_NAME: z.string().optional(),
  OTEL_TRACES_SAMPLER: z.string().optional(),
  OTEL_TRACES_SAMPLER_ARG: z.string().optional(),
  OTEL_TRACES_EXPORTER: z.string().optional(),
  OTEL_SDK_DISABLED: z.string().optional(),
});

type Given = z.infer<typeof OperatingEnvironment> & z.infer<typeof TraceEnvironment>;

function headersIn(list: string | undefined): Record<string, string> {
  const pairs = list?.split(",").map((pair) => pair.split(/=(.*)/s, 2).map((part) => unescape(part.trim())));
  return Object.fromEntries(pairs ?? []) as Record<string, string>;
}

function ratioOf({ OTEL_TRACES_SAMPLER: sampler = "always_on", OTEL_TRACES_SAMPLER_ARG: share = "1" }: Given): number {
  if (!SAMPLERS.includes(sampler)) throw new Error(`OTEL_TRACES_SAMPLER must be one of ${SAMPLERS.join(", ")}.`);
  if (!sampler.endsWith("traceidratio")) return sampler.endsWith("always_on") ? 1 : 0;
  if (Number(share) >= 0 && Number(share) <= 1) return Number(share);
  throw new Error("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1.");
}

/** With traces off, a machine's OpenTelemetry settings are those of its other programs, and are not judged. */
export function isForOthers(name: string, env: Record<string, string | undefined>): boolean {
  return (
    name.startsWith("OTEL_") && (env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none")
  );
}

function tracesOf(env: Given): TraceSettings | undefined {
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, "/v1/traces");
  if (!url) return undefined;
  const name = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL
    ? "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"
    : "OTEL_EXPORTER_OTLP_PROTOCOL";
  const { error } = Protocol.safeParse(env[name]);
  if (error) throw new Error(`${name} ${error.issues[0]?.message}. Use the collector's HTTP port.`);
  const headers = { ...headersIn(env.OTEL_EXPORTER_OTLP_HEADERS), ...headersIn(env.OTEL_EXPORTER_OTLP_TRACES_HEADERS) };
  return { url, headers, ratio: ratioOf(env) };
}

export function operatingSettingsOf(env: Given): OperatingSettings {
  const listen = env.REMIT_OPS_LISTEN ?? undefined;
  return {
    ops: listen && {
      host: listen.host,
      ports: { web: listen.port, gateway: listen.port + 1, worker: listen.port + 2 },
    },
    traces: tracesOf(env),
    drainSeconds: env.REMIT_DRAIN_SECONDS,
  };
}

export function operatingServices({ ops, traces }: OperatingSettings): OwnService[] {
  const listeners = Object.values(ops?.ports ?? {}).map((port) => ({ host: "127.0.0.1", port }));
  return traces ? [...listeners, outsideService(traces.url)] : listeners;
}

/** A short value is no key, and hiding it would garble the log. */
export function operatingSecrets({ traces }: OperatingSettings): string[] {
  return Object.values(traces?.headers ?? {})
    .map((value) => value.replace(/^(Bearer|Basic) /i, ""))
    .filter(({ length }) => length >= 12);
}

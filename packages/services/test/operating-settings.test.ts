import { expect, test } from "vitest";
import { egressOptions } from "../src/platform/egress.ts";
import { readSettings, secretsIn } from "../src/platform/settings.ts";

const read = (more: Record<string, string>) =>
  readSettings({
    REMIT_DATA_DIR: "/data",
    REMIT_APP_DATABASE_URL: "postgres://db.example.com/remit",
    REDIS_URL: "redis://cache.example.com",
    ...more,
  });

const COLLECTOR = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.example.com:4318" };
const BUCKET = { REMIT_S3_BUCKET: "files", REMIT_S3_ACCESS_KEY_ID: "id" };

test.each<[Record<string, string>, string]>([
  [{ REMIT_PROT: "80" }, "Did you mean REMIT_PORT?"],
  [{ REMIT_EGRES_ALOW: "10.0.0.0/8" }, "Did you mean REMIT_EGRESS_ALLOW?"],
  [{ remit_root_key: "a" }, "Did you mean REMIT_ROOT_KEY?"],
  [{ REMIT_OPS_LISTEN: "9464" }, "must be a host and a port"],
  [{ REMIT_OPS_LISTEN: "127.0.0.1:65535" }, "must be a host and a port"],
  [{ ...COLLECTOR, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "Use the collector's HTTP port"],
  [{ ...COLLECTOR, OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "half" }, "from 0 to 1"],
  [{ REMIT_S3_ENDPOINT: "https://objects.example.com" }, "but REMIT_S3_BUCKET is not"],
  [{ REMIT_S3_BUCKET: "files" }, "but REMIT_S3_ACCESS_KEY_ID is not"],
  [BUCKET, "needs REMIT_S3_REGION"],
  [{ ...BUCKET, REMIT_S3_ENDPOINT: "https://objects.example.com/files" }, "no path"],
])("%j is refused", (settings, message) => {
  expect(() => read(settings)).toThrow(message);
});

test("names that the command line reads, or that Kubernetes makes up, are let be", () => {
  const names = [
    "URL",
    "TOKEN",
    "NODE",
    "ORG",
    "HOST",
    "ROOT_KEY_DIGEST",
    "SERVICE_HOST",
    "WEB_PORT",
    "VAULT_PORT",
    "PORT_80_TCP",
  ];
  expect(read(Object.fromEntries(names.map((name) => [`REMIT_${name}`, "set"])))).toEqual(read({}));
});

test("nothing listens or is sent unless it is asked for", () => {
  expect(read({ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).toMatchObject({ ops: undefined, traces: undefined });
  expect(read({ ...COLLECTOR, OTEL_SDK_DISABLED: "true" }).traces).toBeUndefined();
  expect(read({ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4317", OTEL_TRACES_EXPORTER: "none" }).traces).toBeUndefined();
  expect(read({ REMIT_OPS_LISTEN: "[::]:9464" }).ops).toEqual({
    host: "::",
    ports: { web: 9464, gateway: 9465, worker: 9466 },
  });
});

test("the collector's key is a secret, and its sampler a share", () => {
  const sampler = { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.25" };
  const settings = read({
    ...COLLECTOR,
    ...sampler,
    OTEL_EXPORTER_OTLP_HEADERS: "team=a, authorization=Bearer%20not-for-any-log==",
  });
  expect(settings.traces).toMatchObject({ url: "http://collector.example.com:4318/v1/traces", ratio: 0.25 });
  expect(secretsIn(settings)).toEqual(["not-for-any-log=="]);
});

test("a hosted store is refused by its names, and one on a port of its own by its addresses too", () => {
  const services = (more: Record<string, string>) => egressOptions(read({ ...BUCKET, ...more })).ownServices;
  expect(services({ REMIT_S3_ENDPOINT: "https://objects.example.com" })).toEqual(
    expect.arrayContaining(
      ["objects.example.com", "files.objects.example.com"].map((host) => ({ host, port: 443, shared: true })),
    ),
  );
  expect(services({ REMIT_S3_ENDPOINT: "http://objects.example.com:9000" })).toContainEqual({
    host: "objects.example.com",
    port: 9000,
    shared: false,
  });
});

import { join } from "node:path";
import type { NextConfig } from "next";

// The content security policy needs a new nonce for each page, so src/proxy.ts sets it.
const PAGE_HEADERS = {
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=()",
};

const config: NextConfig = {
  poweredByHeader: false,
  turbopack: { root: join(import.meta.dirname, "../..") },
  serverExternalPackages: [
    "@aws-sdk/client-s3",
    "@aws-sdk/lib-storage",
    "@opentelemetry/exporter-trace-otlp-http",
    "@opentelemetry/resources",
    "@opentelemetry/sdk-trace",
    "ioredis",
    "pino",
    "postgres",
    "prom-client",
  ],
  // Loading every page at once would hold up the start of the other servers.
  experimental: { preloadEntriesOnStart: false },
  // `npm run check` runs the type checker, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  headers: () => [
    { source: "/((?!api/).*)", headers: Object.entries(PAGE_HEADERS).map(([key, value]) => ({ key, value })) },
  ],
};

export default config;

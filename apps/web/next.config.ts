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

/** A folder of its own, so that packing does not disturb an install that runs from this checkout. */
const FOR_PACKAGE: NextConfig = { output: "standalone", distDir: ".next-package" };

const config: NextConfig = {
  ...(process.env.REMIT_PACKING ? FOR_PACKAGE : {}),
  // No page has an image to resize, and the package has no library for it.
  images: { unoptimized: true },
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

import { join } from "node:path";
import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  turbopack: { root: join(import.meta.dirname, "../..") },
  serverExternalPackages: ["ioredis", "pino", "postgres"],
  // `npm run check` runs the type checker, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;

import type { Platform } from "../platform/platform.ts";

export type Readiness = "ready" | "draining" | "database_unreachable";

const PATIENCE_MS = 2000;

/** Redis is left out, because every server works without it. */
export function readinessOf({ database, draining }: Platform): Promise<Readiness> {
  if (draining.signal.aborted) return Promise.resolve("draining");
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, "database_unreachable");
    void database.directory
      .ping()
      .then(
        () => resolve("ready"),
        () => resolve("database_unreachable"),
      )
      .finally(() => clearTimeout(timer));
  });
}

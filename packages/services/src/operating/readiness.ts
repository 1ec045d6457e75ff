import { unlessAborted } from "@remit/core/abort";
import type { Platform } from "../platform/platform.ts";

export type Readiness = "ready" | "draining" | "database_unreachable";

const PATIENCE_MS = 2000;

/** Redis is left out, because every server works without it. */
export function readinessOf({ database, draining }: Platform): Promise<Readiness> {
  if (draining.signal.aborted) return Promise.resolve("draining");
  return unlessAborted(database.directory.ping(), AbortSignal.timeout(PATIENCE_MS)).then(
    () => "ready",
    () => "database_unreachable",
  );
}

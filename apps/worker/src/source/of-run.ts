import { join } from "node:path";
import type { Lease } from "@remit/services";
import type { WorkerContext } from "../context.ts";
import { type FetchedSource, fetchSource } from "./fetch.ts";

export function fetchRunSource(
  { platform, egress }: WorkerContext,
  { spec, tenant }: Lease,
  signal: AbortSignal,
): Promise<FetchedSource> {
  const { source } = spec;
  return fetchSource({
    cacheDir: join(platform.settings.dataDir, "sources", spec.org_id, source.repository_id),
    origin: source.kind === "url" ? source : { kind: "bundle", path: platform.blobs.path(tenant, source.sha256) },
    ref: source.ref,
    egress,
    signal,
  });
}

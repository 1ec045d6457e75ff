import { join } from "node:path";
import { RemitError, type RunPayload, type RunSpec } from "@remit/contracts";
import type { SandboxSource } from "@remit/sandbox";
import { ConnectionUnusable, type Lease, type Platform } from "@remit/services";
import { type GitKey, keyToFetch } from "@remit/services/publishing";
import type { WorkerContext } from "../context.ts";
import { nameFor } from "./cache.ts";
import { SourceError, unavailable } from "./error.ts";
import { fetchSource } from "./fetch.ts";
import { fetchWithKey } from "./signed-in.ts";
import { fetchSubmodules } from "./submodules.ts";

/** For all of a run's submodules together. */
const SUBMODULES_MS = 10 * 60_000;
const MAX_SUBMODULE_BYTES = 512 * 1024 ** 2;

export interface RunSource extends SandboxSource {
  /** The commit is the tip of the default branch. It is known only where that matters. */
  isDefault?: boolean | undefined;
  /** What the ledger is told, besides the commit. */
  fetched?: Omit<RunPayload<"run.source_resolved">, "commit">;
}

export function cacheOf({ settings }: Platform, { org_id, source }: RunSpec): string {
  return join(settings.dataDir, "sources", org_id, source.repository_id);
}

function keyFor(lease: Lease, url: string, submodule: boolean): Promise<GitKey | null> {
  return keyToFetch(lease, url, submodule).catch((error: unknown) => {
    throw error instanceof ConnectionUnusable ? new SourceError("connection_unusable", error.message) : error;
  });
}

export async function fetchRunSource(
  { platform, egress }: WorkerContext,
  lease: Lease,
  signal: AbortSignal,
): Promise<RunSource> {
  const { source } = lease.spec;
  const cacheDir = cacheOf(platform, lease.spec);
  const request = { cacheDir, ref: source.ref, egress, signal };
  if (source.kind === "upload") {
    await using bundle = await platform.blobs.localCopy(lease.tenant, source.sha256).catch((error: unknown) => {
      throw error instanceof RemitError ? unavailable(error.message, error.code === "unavailable") : error;
    });
    return await fetchSource({ ...request, origin: { kind: "bundle", path: bundle.path } });
  }

  const key = await keyFor(lease, source.url, false);
  const { branch, ...top } = await fetchWithKey(source.url, key, {
    ...request,
    findBranch: key !== null,
    findDefault: lease.spec.trusts_text === true,
  });
  const deadline = Date.now() + SUBMODULES_MS;
  const { fetched, report } = await fetchSubmodules(source.url, top, signal, async (url, ref) => {
    const limits = { timeoutMs: deadline - Date.now(), maxBytes: MAX_SUBMODULE_BYTES };
    if (limits.timeoutMs <= 0)
      throw unavailable(`The submodules before it took all of their ${SUBMODULES_MS / 60_000} minutes.`);
    const own = join(cacheDir, "submodules", nameFor(url));
    return fetchWithKey(url, await keyFor(lease, url, true), { ...request, cacheDir: own, ref, limits });
  });
  return { ...top, submodules: fetched, fetched: { branch, ...(report.length > 0 && { submodules: report }) } };
}

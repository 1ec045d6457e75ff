import { stat } from "node:fs/promises";
import { durationMs, type SetupDocument, type SetupResult } from "@remit/contracts";
import type { SandboxSetup, SandboxSource, SetupEnd } from "@remit/sandbox";
import type { Lease } from "@remit/services";
import { endSetup, recordSetupStep, setupCacheKeys, setupOf } from "@remit/services/dependencies";
import { type CacheEntry, openSetupCache, type SetupCache } from "./cache.ts";
import { setupInputs } from "./inputs.ts";

const USUAL_TIMEOUT = "20m";

interface Caching {
  cache: SetupCache;
  ownKey: string;
  found: CacheEntry | null;
}

/** What was built on this worker may not run on another, or with other toolchains. */
async function machineOf({ platform, spec }: Lease): Promise<object> {
  const changed = (folder: string): Promise<number | null> =>
    stat(folder).then(
      ({ mtimeMs }) => mtimeMs,
      () => null,
    );
  const toolchains = await Promise.all(platform.settings.toolchains.map(async (one) => [one, await changed(one)]));
  const { sandbox, docker, kubernetes } = platform.settings;
  const images =
    sandbox === "bubblewrap" ? {} : { images: [kubernetes?.image ?? docker.baseImage, spec.image?.reference ?? null] };
  return { node: process.version, arch: process.arch, toolchains, ...images };
}

/** Gives the reason if the cache is to take no part. */
async function lookUp(
  lease: Lease,
  { cache: wanted }: SetupDocument,
  source: SandboxSource,
  stop: AbortSignal,
): Promise<Caching | string> {
  const { platform, spec } = lease;
  if (wanted === false) return "the agent turns the cache off";
  if (platform.settings.setupCacheMb === 0) return "the operator has turned the cache off";
  const files = await setupInputs(source, Array.isArray(wanted) ? wanted : [], stop);
  if (!files) return "the repository has no lock file";
  const keys = await setupCacheKeys(lease, { files, machine: await machineOf(lease) });
  if (!keys) return "one of the run's registries can no longer be used";
  const cache = await openSetupCache(platform.settings, spec);
  return { cache, ownKey: keys[0], found: await cache.take(keys) };
}

async function resultOf(end: SetupEnd, caching: Caching | string): Promise<SetupResult> {
  if (!end.ok) return { result: "failed", message: end.message, cache: null, left_out: [], restored: [] };
  const left = { left_out: end.leftOut, restored: end.restored };
  const notKept = (why: string): SetupResult => ({
    result: "ran",
    message: `Setup ran. Its result is not cached, because ${why}.`,
    cache: null,
    ...left,
  });
  if (typeof caching === "string") return notKept(caching);
  if (end.notSaved) return notKept(end.notSaved);
  if (end.fromCache) {
    const message = "Setup's result came from the cache, so no command ran.";
    return { result: "cached", message, cache: caching.found, ...left };
  }
  const cache = await caching.cache.keep(caching.ownKey);
  return { result: "ran", message: "Setup ran, and its result is cached.", cache, ...left };
}

export interface PlannedSetup extends SandboxSetup {
  /** Call it however the run went. */
  release(): Promise<void>;
}

/** Undefined if the run has no setup. `onToken` hears of the agent's token, which takes the place of setup's. */
export async function planSetup(
  lease: Lease,
  { source, token, onToken }: { source: SandboxSource; token: string; onToken: (token: string) => void },
  stop: AbortSignal,
): Promise<PlannedSetup | undefined> {
  const { platform, spec } = lease;
  const setup = setupOf(spec);
  if (!setup) return undefined;
  const caching = await lookUp(lease, setup, source, stop);
  const release = async (): Promise<void> => (typeof caching === "string" ? undefined : caching.cache.release());
  return {
    commands: setup.commands,
    timeoutMs: durationMs(setup.timeout ?? USUAL_TIMEOUT),
    ...(typeof caching !== "string" && {
      restore: caching.found ? caching.cache.spare : undefined,
      save: { path: caching.cache.spare, maxBytes: platform.settings.setupCacheMb * 2 ** 20 },
    }),
    onStep: (step) => recordSetupStep(lease, token, step),
    async onEnd(end) {
      const next = await endSetup(lease, token, await resultOf(end, caching).finally(release));
      if (next) onToken(next);
      return next;
    },
    explain(error) {
      platform.log.error({ err: error, run_id: spec.run_id }, "a run's setup failed");
      return "Setup could not be carried out. The worker's log has the cause, under the run's id.";
    },
    release,
  };
}

import { link, mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { RunSpec } from "@remit/contracts";
import type { Settings } from "@remit/services";

// An entry is setups/ORGANISATION/REPOSITORY/KEY.RUN.tar. It is written once, when it is made, and read when it is used.

const KEPT_MS = 7 * 86_400_000;
const ENTRY = /^([0-9a-f]{64})\.([0-9a-f-]{36})\.tar$/;

export interface CacheEntry {
  key_hash: string;
  run_id: string;
}

export interface SetupCache {
  /** This run's own name for an archive on its way in or out. An eviction does not take it from under the run. */
  spare: string;
  /** Puts the newest entry of the first key that has one at `spare`. */
  take(keys: readonly string[]): Promise<CacheEntry | null>;
  /** Makes an entry of the archive at `spare`, in place of any that the key had. */
  keep(key: string): Promise<CacheEntry>;
  release(): Promise<void>;
}

interface Kept {
  path: string;
  entry: CacheEntry | null;
  size: number;
  madeAt: number;
  usedAt: number;
}

/** Another worker may be evicting at the same time. */
function unlessGone(error: NodeJS.ErrnoException): null {
  if (error.code === "ENOENT") return null;
  throw error;
}

async function keptIn(folder: string): Promise<Kept[]> {
  const kept: Kept[] = [];
  for (const name of (await readdir(folder).catch(unlessGone)) ?? []) {
    const path = join(folder, name);
    const [, key_hash, run_id] = ENTRY.exec(name) ?? [];
    const found = await stat(path).catch(unlessGone);
    const entry = key_hash && run_id ? { key_hash, run_id } : null;
    if (found) kept.push({ path, entry, size: found.size, madeAt: found.mtimeMs, usedAt: found.atimeMs });
  }
  return kept;
}

const isStale = ({ madeAt }: Kept): boolean => Date.now() - madeAt > KEPT_MS;

/** Drops what is too old, and then what was used longest ago, until the organisation's entries fit. */
async function evict(ofTenant: string, maxBytes: number): Promise<void> {
  const repositories = await readdir(ofTenant);
  const all = (await Promise.all(repositories.map((name) => keptIn(join(ofTenant, name))))).flat();
  let total = 0;
  for (const kept of all.toSorted((a, b) => b.usedAt - a.usedAt)) {
    const size = kept.entry ? kept.size : 0;
    if (isStale(kept) || total + size > maxBytes) await rm(kept.path, { force: true });
    else total += size;
  }
}

export async function openSetupCache({ dataDir, setupCacheMb }: Settings, spec: RunSpec): Promise<SetupCache> {
  const ofTenant = join(dataDir, "setups", spec.org_id);
  const folder = join(ofTenant, spec.source.repository_id);
  const spare = join(folder, `${spec.run_id}.spare`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return {
    spare,
    async take(keys) {
      const fresh = (await keptIn(folder)).filter((kept) => !isStale(kept)).toSorted((a, b) => b.madeAt - a.madeAt);
      for (const { path, entry, madeAt } of keys.flatMap((key) => fresh.filter((one) => one.entry?.key_hash === key))) {
        if ((await link(path, spare).catch(unlessGone)) === null) continue;
        await utimes(spare, new Date(), new Date(madeAt));
        return entry;
      }
      return null;
    },
    async keep(key_hash) {
      const earlier = (await keptIn(folder)).filter(({ entry }) => entry?.key_hash === key_hash);
      await utimes(spare, new Date(), new Date());
      await rename(spare, join(folder, `${key_hash}.${spec.run_id}.tar`));
      for (const { path } of earlier) await rm(path, { force: true });
      await evict(ofTenant, setupCacheMb * 2 ** 20);
      return { key_hash, run_id: spec.run_id };
    },
    release: () => rm(spare, { force: true }),
  };
}

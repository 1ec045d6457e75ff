import { createHash, randomBytes } from "node:crypto";
import { link, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

// Each fetch has a repository of its own, and none changes once it is finished, so nothing here needs a lock. A fetch
// starts from hard links to the packs of the last one, and transfers only what is new.

/** How long a fetched repository stays. Far longer than a fetch and a checkout may take together. */
export const KEEP_MS = 2 * 60 * 60_000;

/** Each fetch can add a pack. Past this many, the next starts from nothing. */
const MAX_PACKS = 40;

const ENTRY = /^(\d{13})-[0-9a-f]{16}(\.\w+)?$/;

export function nameFor(key: string): string {
  return createHash("sha256").update(key).digest("hex").slice(0, 32);
}

function seedSuffix(key: string): string {
  return `.${nameFor(key)}`;
}

async function listEntries(cacheDir: string): Promise<string[]> {
  return (await readdir(cacheDir)).filter((name) => ENTRY.test(name)).toSorted();
}

function newEntry(cacheDir: string, time: number): string {
  return join(cacheDir, `${String(time).padStart(13, "0")}-${randomBytes(8).toString("hex")}`);
}

export async function createEntry(cacheDir: string): Promise<string> {
  const gitDir = newEntry(cacheDir, Date.now());
  await mkdir(gitDir, { recursive: true, mode: 0o700 });
  return gitDir;
}

export async function emptyEntry(gitDir: string): Promise<void> {
  await rm(gitDir, { recursive: true });
  await mkdir(gitDir, { mode: 0o700 });
}

/** Links in the last fetch with the same key, and returns its commit. A seed only saves time, so it may fail. */
export async function seedEntry(cacheDir: string, gitDir: string, key: string): Promise<string | null> {
  const last = (await listEntries(cacheDir)).findLast((name) => name.endsWith(seedSuffix(key)));
  if (last === undefined) return null;
  const [from, to] = [join(cacheDir, last, "objects", "pack"), join(gitDir, "objects", "pack")];
  try {
    const commit = await readFile(join(cacheDir, last, "commit"), "utf8");
    const files = (await readdir(from)).filter((name) => /^pack-\w+\.(pack|idx)$/.test(name));
    if (files.length > 2 * MAX_PACKS) return null;
    await mkdir(to, { recursive: true });
    for (const name of files) await link(join(from, name), join(to, name));
    return commit;
  } catch {
    await emptyEntry(gitDir);
    return null;
  }
}

/** Offers a finished fetch as a seed, and returns its new path. */
export async function publishEntry(gitDir: string, key: string, commit: string): Promise<string> {
  await writeFile(join(gitDir, "commit"), commit);
  await rename(gitDir, gitDir + seedSuffix(key));
  return gitDir + seedSuffix(key);
}

/** Also clears what a worker that died left behind. */
export async function removeExpired(cacheDir: string): Promise<void> {
  const expired = (await listEntries(cacheDir)).filter((name) => Number.parseInt(name, 10) < Date.now() - KEEP_MS);
  // Another worker may be removing the same entries. What fails now is tried again after the next fetch.
  await Promise.allSettled(
    expired.map(async (name) => {
      // Renamed first, so that nobody takes half a repository as a seed.
      const doomed = newEntry(cacheDir, 0);
      await rename(join(cacheDir, name), doomed);
      await rm(doomed, { recursive: true, force: true });
    }),
  );
}

import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { type Egress, EgressError } from "@remit/egress";
import { fetchBundle } from "./bundle.ts";
import { createEntry, emptyEntry, publishEntry, removeExpired, seedEntry } from "./cache.ts";
import { unavailable } from "./error.ts";
import { initRepository, runGit, type Scratch } from "./git.ts";
import { checkRefName } from "./refs.ts";
import { fetchRemote, FormatMismatch, type Remote } from "./remote.ts";

export type SourceOrigin = { kind: "url"; url: string } | { kind: "bundle"; path: string };

export interface SourceRequest {
  /** One for each repository. */
  cacheDir: string;
  origin: SourceOrigin;
  /** Null means the origin's HEAD. */
  ref: string | null;
  egress: Egress;
  /** Once it fires, the fetch throws the signal's reason. */
  signal?: AbortSignal;
  limits?: { timeoutMs?: number; maxBytes?: number };
}

export interface FetchedSource {
  /** A bare repository. A later fetch removes it, after two hours at the earliest. */
  gitDir: string;
  commit: string;
}

async function fetchWithSeed(scratch: Scratch, cacheDir: string, remote: Remote, ref: string | null): Promise<string> {
  const seed = await seedEntry(cacheDir, scratch.gitDir, remote.url);
  const format = seed?.length === 64 ? "sha256" : "sha1";
  await initRepository(scratch, format);
  // The ref tells the remote what need not be sent again. A seed that git cannot read is dropped.
  if (seed !== null && !(await runGit(scratch, ["update-ref", "refs/seed", `${seed}^{commit}`])).ok) {
    await emptyEntry(scratch.gitDir);
    await initRepository(scratch, format);
  }
  try {
    return await fetchRemote(scratch, remote, ref);
  } catch (error) {
    if (!(error instanceof FormatMismatch)) throw error;
    await emptyEntry(scratch.gitDir);
    await initRepository(scratch, format === "sha1" ? "sha256" : "sha1");
    return fetchRemote(scratch, remote, ref);
  }
}

async function fetchInto(
  scratch: Scratch,
  { cacheDir, origin, ref, egress, limits }: SourceRequest,
): Promise<FetchedSource> {
  const maxBytes = limits?.maxBytes ?? 2 * 1024 ** 3;
  if (ref !== null) await checkRefName(scratch, ref);
  // An upload holds someone's uncommitted work, so it is never a seed and never starts from one.
  if (origin.kind === "bundle") {
    return { gitDir: scratch.gitDir, commit: await fetchBundle(scratch, origin.path, ref, maxBytes) };
  }
  return egress.withProxy(
    origin.url,
    async (proxy) => {
      const url = new URL(origin.url);
      const commit = await fetchWithSeed(scratch, cacheDir, { url, proxy }, ref);
      return { gitDir: await publishEntry(scratch.gitDir, url, commit), commit };
    },
    { maxBytes },
  );
}

export async function fetchSource(request: SourceRequest): Promise<FetchedSource> {
  const timeoutMs = request.limits?.timeoutMs ?? 15 * 60_000;
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any(request.signal ? [request.signal, deadline] : [deadline]);
  const gitDir = await createEntry(resolve(request.cacheDir));
  try {
    const fetched = await fetchInto({ gitDir, signal }, request);
    await removeExpired(request.cacheDir);
    return fetched;
  } catch (error) {
    await rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
    request.signal?.throwIfAborted();
    if (deadline.aborted) throw unavailable(`It took longer than ${timeoutMs / 1000} s. Try again later.`);
    throw error instanceof EgressError || error instanceof FormatMismatch ? unavailable(error.message) : error;
  }
}

import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { type Egress, EgressError, parseUrl } from "@remit/egress";
import type { GitLogin } from "@remit/services/publishing";
import { fetchBundle } from "./bundle.ts";
import { createEntry, emptyEntry, publishEntry, removeExpired, seedEntry } from "./cache.ts";
import { unavailable } from "./error.ts";
import { initRepository, type ObjectFormat, runGit, type Scratch } from "./git.ts";
import { checkRefName } from "./refs.ts";
import { branchFor, defaultTip, fetchRemote, FormatMismatch, type Remote } from "./remote.ts";
import { askForTip } from "./tip.ts";

export type SourceOrigin = { kind: "url"; url: string } | { kind: "bundle"; path: string };

export interface SourceRequest {
  /** One for each repository. */
  cacheDir: string;
  origin: SourceOrigin;
  /** Null means the origin's HEAD. */
  ref: string | null;
  egress: Egress;
  /** With the id of its connection. What one connection fetched is never the start of another's fetch. */
  login?: (GitLogin & { connectionId: string }) | undefined;
  /** Whether to ask for `branch`, which costs another request. */
  findBranch?: boolean;
  /** The same for `isDefault`. */
  findDefault?: boolean;
  /** Once it fires, the fetch throws the signal's reason. */
  signal?: AbortSignal;
  limits?: { timeoutMs?: number; maxBytes?: number };
}

export interface FetchedSource {
  /** A bare repository. A later fetch removes it, after two hours at the earliest. */
  gitDir: string;
  commit: string;
  /** The branch that the ref names, or else the default one. */
  branch?: string | undefined;
  /** The commit is the tip of the default branch. */
  isDefault?: boolean | undefined;
}

type Found = Omit<FetchedSource, "gitDir">;

/** Makes the repository, and says whether it has the seed. One that git cannot read is dropped. */
async function plant(scratch: Scratch, seed: string | null, format: ObjectFormat): Promise<boolean> {
  await initRepository(scratch, format);
  if (seed === null) return false;
  // The ref tells the remote what need not be sent again.
  if ((await runGit(scratch, ["update-ref", "refs/seed", `${seed}^{commit}`])).ok) return true;
  await emptyEntry(scratch.gitDir);
  await initRepository(scratch, format);
  return false;
}

async function fetchWithGit(
  scratch: Scratch,
  remote: Remote,
  format: ObjectFormat,
  { ref, findBranch, findDefault }: SourceRequest,
): Promise<Found> {
  const commit = await fetchRemote(scratch, remote, ref).catch(async (error: unknown) => {
    if (!(error instanceof FormatMismatch)) throw error;
    await emptyEntry(scratch.gitDir);
    await initRepository(scratch, format === "sha1" ? "sha256" : "sha1");
    return fetchRemote(scratch, remote, ref);
  });
  const branch = findBranch ? await branchFor(scratch, remote, ref) : undefined;
  const isDefault = findDefault ? ref === null || (await defaultTip(scratch, remote)) === commit : undefined;
  return { commit, branch, isDefault };
}

async function fetchUrl(scratch: Scratch, url: URL, request: SourceRequest, maxBytes: number): Promise<FetchedSource> {
  const { cacheDir, ref, egress, login, findBranch, findDefault } = request;
  const key = login ? `${url.href} ${login.connectionId}` : url.href;
  const seed = await seedEntry(cacheDir, scratch.gitDir, key);
  const format = seed?.length === 64 ? "sha256" : "sha1";
  const [tip, hasSeed] = await Promise.all([
    seed === null ? null : askForTip({ egress, url, login, format, signal: scratch.signal }, ref),
    plant(scratch, seed, format),
  ]);
  const found: Found =
    hasSeed && tip?.commit === seed
      ? {
          commit: tip.commit,
          branch: findBranch ? tip.branch : undefined,
          isDefault: findDefault ? tip.isDefault : undefined,
        }
      : await egress.withProxy(url, (proxy) => fetchWithGit(scratch, { url, proxy, login }, format, request), {
          maxBytes,
        });
  return { ...found, gitDir: await publishEntry(scratch.gitDir, key, found.commit) };
}

async function fetchInto(scratch: Scratch, request: SourceRequest): Promise<FetchedSource> {
  const { origin, ref, limits } = request;
  const maxBytes = limits?.maxBytes ?? 2 * 1024 ** 3;
  if (ref !== null) await checkRefName(scratch, ref);
  if (origin.kind === "url") return fetchUrl(scratch, parseUrl(origin.url), request, maxBytes);
  // An upload holds someone's uncommitted work, so it is never a seed and never starts from one.
  return { gitDir: scratch.gitDir, commit: await fetchBundle(scratch, origin.path, ref, maxBytes) };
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
    if (deadline.aborted) throw unavailable(`It took longer than ${timeoutMs / 1000} s. Try again later.`, true);
    if (error instanceof EgressError) throw unavailable(error.message, error.transient);
    throw error instanceof FormatMismatch ? unavailable(error.message) : error;
  }
}

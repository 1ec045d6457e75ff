import type { Submodule } from "@remit/contracts";
import type { SandboxSubmodule } from "@remit/sandbox";
import { SourceError } from "./error.ts";
import type { FetchedSource } from "./fetch.ts";
import { addressOf, type Declared, declaredIn, MAX_GITMODULES_BYTES } from "./gitmodules.ts";

const MOST_SUBMODULES = 50;
const MOST_DEPTH = 4;

/** Fetches one commit of one address, as any other repository is fetched. */
type Fetch = (url: string, commit: string) => Promise<FetchedSource>;

export interface Submodules {
  /** Each before those within it. */
  fetched: SandboxSubmodule[];
  report: Submodule[];
}

async function fetchOne(
  { url, commit }: Declared,
  parent: string,
  fetch: Fetch,
): Promise<[string, FetchedSource] | string> {
  const address = addressOf(url, parent);
  if (address === null) return "Its address is not a plain https one, and Remit fetches no other.";
  try {
    return [address, await fetch(address, commit)];
  } catch (error) {
    if (error instanceof SourceError && error.code !== "connection_unusable") return error.message;
    throw error;
  }
}

/** One that cannot be fetched is left empty and reported, since most work needs none of them. */
export async function fetchSubmodules(
  url: string,
  top: FetchedSource,
  signal: AbortSignal,
  fetch: Fetch,
): Promise<Submodules> {
  const found: Submodules = { fetched: [], report: [] };
  const within = [{ folder: "", depth: 1, url, ...top }];
  for (const { folder, depth, url: parent, gitDir, commit: head } of within) {
    const declared = await declaredIn({ gitDir, signal }, head);
    if (declared === null) {
      const problem = `It is larger than ${MAX_GITMODULES_BYTES / 1024} KiB, so its submodules were not fetched.`;
      found.report.push({ path: `${folder}.gitmodules`, commit: head, problem });
    }
    for (const module of declared ?? []) {
      const { commit } = module;
      const path = folder + module.path;
      if (found.report.length >= MOST_SUBMODULES) {
        const problem = `A run gets ${MOST_SUBMODULES} submodules, so this one and any after it were not fetched.`;
        return { ...found, report: [...found.report, { path, commit, problem }] };
      }
      const result =
        depth > MOST_DEPTH ? `It is nested more than ${MOST_DEPTH} deep.` : await fetchOne(module, parent, fetch);
      found.report.push({ path, commit, problem: typeof result === "string" ? result : null });
      if (typeof result === "string") continue;
      const [address, source] = result;
      found.fetched.push({ path, gitDir: source.gitDir, commit });
      within.push({ folder: `${path}/`, depth: depth + 1, url: address, ...source });
    }
  }
  return found;
}

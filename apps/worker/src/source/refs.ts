import { refNotFound, SourceError } from "./error.ts";
import { mustRunGit, runGit, type Scratch } from "./git.ts";

export function isFullId(ref: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(ref);
}

export function couldBeId(ref: string): boolean {
  return /^[0-9a-f]{4,64}$/i.test(ref);
}

/** Keeps refspec and revision syntax (`a:b`, `*`, `main~1`) away from git. */
export async function checkRefName(scratch: Scratch, ref: string): Promise<void> {
  if (/^-|\p{Cc}/u.test(ref) || !(await runGit(scratch, ["check-ref-format", "--allow-onelevel", ref])).ok) {
    throw new SourceError("ref_not_found", `${JSON.stringify(ref)} is not a valid ref. Name a branch, tag or commit.`);
  }
}

/** Follows tags. Null when the name leads to something other than a commit. */
export async function commitOf(scratch: Scratch, name: string): Promise<string | null> {
  const { ok, stdout } = await runGit(scratch, ["rev-parse", "--quiet", "--verify", `${name}^{commit}`]);
  return ok ? stdout : null;
}

export async function commitStartingWith(
  scratch: Scratch,
  prefix: string,
  counts: (commit: string) => Promise<boolean> = () => Promise.resolve(true),
): Promise<string> {
  const ids = await mustRunGit(scratch, ["rev-parse", `--disambiguate=${prefix.toLowerCase()}`]);
  const commits: string[] = [];
  for (const id of ids.split("\n").filter(isFullId)) {
    if ((await commitOf(scratch, id)) === id && (await counts(id))) commits.push(id);
  }
  const [commit, another] = commits;
  if (another) throw new SourceError("ref_not_found", `Several commits start with ${prefix}. Give more of the id.`);
  if (!commit) throw refNotFound(prefix);
  return commit;
}

import { alternativesOf, nameMatcher, PatternError } from "../policy/glob.ts";

export type Choice = "by_owner" | "by_wildcard" | null;

const leavesOut = (glob: string): boolean => glob.startsWith("!");

/** GitHub ignores the case of names. Throws PatternError. */
function partsOf(glob: string): string[][] {
  return alternativesOf(glob.toLowerCase().replace(/^!/, "")).map((one) => {
    if (/^[^/:\s]+\/[^/:\s]+$/.test(one)) return one.split("/");
    throw new PatternError("is not an owner and a name; write one such as acme/shop or acme/*");
  });
}

/** Whether the globs choose a repository and, if so, whether one of those that do spells out its owner. */
export function chooseRepository(globs: readonly string[], fullName: string): Choice {
  const [owner = "", name = ""] = fullName.toLowerCase().split("/");
  const matching = (some: string[]): string[][] =>
    some.flatMap(partsOf).filter(([whose = "", which = ""]) => nameMatcher(whose)(owner) && nameMatcher(which)(name));
  const chosen = matching(globs.filter((glob) => !leavesOut(glob)));
  if (chosen.length === 0 || matching(globs.filter(leavesOut)).length > 0) return null;
  return chosen.some(([whose]) => whose === owner) ? "by_owner" : "by_wildcard";
}

export function globFault(glob: string): string | null {
  try {
    return partsOf(glob).length > 20 ? "has more than 20 alternatives; split it into several globs" : null;
  } catch (error) {
    if (error instanceof PatternError) return error.message;
    throw error;
  }
}

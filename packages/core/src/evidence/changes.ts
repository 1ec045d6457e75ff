import { changesIn, type FileChange, Unreadable } from "../artifacts/patch.ts";
import type { ChangedFile, Changes } from "./story.ts";

/** A diff is held in memory to be read, so a larger one is only hashed. */
export const MOST_DIFF_BYTES = 2 ** 21;
const MOST_FILES = 50;

function describe(section: string, { path, renamedFrom, isNew, hunks }: FileChange): ChangedFile {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const [added = 0, removed = 0] = ["+", "-"].map((sign) => lines.filter((line) => line.startsWith(sign)).length);
  const isDeleted = section.includes("\ndeleted file mode ");
  const how = renamedFrom ? "renamed" : isNew ? "added" : isDeleted ? "deleted" : "changed";
  // A slice would keep the whole diff alive for as long as the story.
  return structuredClone({ path, how, renamedFrom: renamedFrom ?? null, added, removed });
}

/** Which files a diff changes. Null if it cannot be read. */
export function summariseDiff(patch: string): Changes | null {
  const sections = patch.split(/(?<=\n)(?=diff --git )/);
  try {
    const files = sections
      .slice(0, MOST_FILES)
      .flatMap((section) => [...changesIn(section)].map((change) => describe(section, change)));
    return { files, filesLeftOut: sections.length - files.length };
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
}

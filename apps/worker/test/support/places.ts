import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findPostgres } from "../../../cli/src/local/postgres-programs.ts";
import type { Stack } from "../../../web/test/support/stack.ts";

// Where a credential could have been left.

/** The servers are running, so a file can be renamed after it was listed. */
function readIfThere(path: string) {
  try {
    return readFileSync(path, "latin1");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}

export function filesUnder(dir: string) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map(({ parentPath, name }) => readIfThere(join(parentPath, name))).join("\n");
}

export const dump = (stack: Stack) =>
  execFileSync(join(findPostgres(null), "pg_dump"), [stack.adminUrl], { encoding: "utf8", maxBuffer: 2 ** 28 });

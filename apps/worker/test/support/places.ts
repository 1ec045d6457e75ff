import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findPostgres } from "../../../cli/src/local/postgres-programs.ts";
import type { Stack } from "../../../web/test/support/stack.ts";

// Where a credential could have been left.

export function filesUnder(dir: string) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join("\n");
}

export const dump = (stack: Stack) =>
  execFileSync(join(findPostgres(null), "pg_dump"), [stack.adminUrl], { encoding: "utf8", maxBuffer: 2 ** 28 });

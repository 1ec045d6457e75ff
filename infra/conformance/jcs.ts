import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson } from "@remit/core";
import type { SuiteResult } from "./suite.ts";

/** RFC 8785: each file in `input/` canonicalises to the bytes of its twin in `output/`. */
export function checkJcs(folder: string): SuiteResult {
  const names = readdirSync(join(folder, "input"));
  const mismatches = names.filter((name) => {
    const value: unknown = JSON.parse(readFileSync(join(folder, "input", name), "utf8"));
    return !Buffer.from(canonicalJson(value)).equals(readFileSync(join(folder, "output", name)));
  });
  return { matched: names.length - mismatches.length, mismatches, uncovered: [] };
}

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { gitNames, projectFiles, runTool } from "../tool.ts";

async function scan(cwd: string, files: string[]): Promise<boolean> {
  const options = ["--secretlintrc", join(CHECKOUT, ".secretlintrc.json"), "--no-glob", "--no-gitignore"];
  return files.length === 0 || runTool("secretlint", [...options, "--", ...files], { cwd });
}

export function scanProject(): Promise<boolean> {
  return scan(CHECKOUT, projectFiles());
}

/** Scans what a commit would hold, which may differ from the files in the work tree. */
export async function scanStaged(repository: string): Promise<boolean> {
  const files = gitNames(repository, "diff", "--cached", "--name-only", "--diff-filter=d", "-z");
  const copy = mkdtempSync(join(tmpdir(), "remit-staged-"));
  try {
    execFileSync("git", ["checkout-index", `--prefix=${copy}/`, "--", ...files], { cwd: repository });
    return await scan(copy, files);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

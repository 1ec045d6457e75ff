import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { SandboxError } from "../provider.ts";
import type { SandboxHistory, SandboxSource } from "../source.ts";

export const CHECKOUT_MS = 10 * 60_000;
/** Beside the history, if the workspace starts with changes. */
export const START_PATCH = "start.patch";
/** Beside the history, if the run had a setup: what that left in the workspace, as patterns for git to ignore. */
export const LEFT_BY_SETUP = "setup.exclude";

/** Packs the commit's history, and nothing else of the repository, into `folder`. */
async function packHistory({ gitDir, commit }: SandboxHistory, folder: string): Promise<void> {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(commit)) {
    throw new SandboxError(`${JSON.stringify(commit)} is not a full commit id.`, "Resolve the ref first.");
  }
  await mkdir(folder, { recursive: true });
  // Written through stdout, because git would put its temporary file in the repository.
  const script = 'echo "$1^{commit}" | git pack-objects --quiet --revs --delta-base-offset --stdout > "$2"';
  await promisify(execFile)("/bin/sh", ["-c", script, "sh", commit, join(folder, "history.pack")], {
    timeout: CHECKOUT_MS,
    env: {
      PATH: process.env.PATH,
      GIT_DIR: resolve(gitDir),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_NO_REPLACE_OBJECTS: "1",
    },
  }).catch((error: Error & { stderr?: string }) => {
    const detail = error.stderr?.trim() || error.message;
    throw new SandboxError(`Commit ${commit} could not be read: ${detail}.`, "Start the run again.");
  });
}

/** Packs a source and its submodules into `folder`. */
export async function packSource(source: SandboxSource, folder: string): Promise<void> {
  await packHistory(source, folder);
  for (const [index, submodule] of (source.submodules ?? []).entries()) {
    const own = join(folder, `submodule-${String(index).padStart(4, "0")}`);
    await packHistory(submodule, own);
    for (const name of ["path", "commit"] as const) await writeFile(join(own, name), submodule[name]);
  }
}

import { spawn } from "node:child_process";
import type { ConfigEffect, ConfigEntry } from "@remit/contracts";
import { captureConfig } from "@remit/core/workspace";
import { type SpawnGit, withTree } from "@remit/services";
import { findRepository, git, ownEnvironment } from "../../client/git.ts";

export interface TrustManifest {
  commit: string;
  /** Null if the commit has no agent configuration. */
  digest: string | null;
  files: ConfigEntry[];
  effects: ConfigEffect[];
}

function gitIn(root: string): SpawnGit {
  return (args) => {
    const env = { ...ownEnvironment(), GIT_NO_LAZY_FETCH: "1", GIT_NO_REPLACE_OBJECTS: "1" };
    const child = spawn("git", ["-C", root, ...args], { env, stdio: ["pipe", "pipe", "ignore"] });
    return {
      stdin: child.stdin.on("error", () => {}),
      stdout: child.stdout,
      ended: new Promise((resolve) => child.on("error", () => resolve(null)).on("close", resolve)),
      [Symbol.dispose]: () => void child.kill(),
    };
  };
}

/** What a run on that commit would ask an admin to approve. Nothing of it is run, sent or stored. */
export async function readTrustManifest(folder: string, ref: string): Promise<TrustManifest> {
  const { root } = await findRepository(folder);
  const commit = await git(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]).catch(() => {
    throw new Error(`${root} has no commit ${ref}.`);
  });
  const capture = await withTree(gitIn(root), commit, captureConfig);
  return {
    commit,
    digest: capture?.digest ?? null,
    files: capture?.files.map(({ text: _text, ...entry }) => entry) ?? [],
    effects: capture?.effects ?? [],
  };
}

import { execFile } from "node:child_process";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const WORK_TREE = join(import.meta.dirname, "../../sample");

// A fixed date gives the same commit on every machine.
const DATE = "2025-01-01T00:00:00Z";
const SETTINGS = ["-c", "user.name=Remit", "-c", "user.email=sample@example.com"];

export async function writeSampleBundle(file: string, workTree: string = WORK_TREE): Promise<void> {
  const gitDir = await mkdtemp(join(dirname(file), "git-"));
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_DIR: gitDir,
    GIT_WORK_TREE: workTree,
    GIT_AUTHOR_DATE: DATE,
    GIT_COMMITTER_DATE: DATE,
  };
  const git = (...args: string[]) => promisify(execFile)("git", [...SETTINGS, ...args], { cwd: workTree, env });
  try {
    await git("init", "--template=", "--initial-branch=main");
    await git("add", "--all");
    await git("-c", "maintenance.auto=false", "commit", "--message", "Add up a basket");
    await git("bundle", "create", join(gitDir, "bundle"), "HEAD", "main");
    await rename(join(gitDir, "bundle"), file);
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}

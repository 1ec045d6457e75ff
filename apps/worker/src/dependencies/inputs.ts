import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import { compilePathPattern, segmentsOf } from "@remit/core";
import type { SandboxSource } from "@remit/sandbox";

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const LOCK_FILES = words(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock
  uv.lock poetry.lock pdm.lock Pipfile.lock pylock.toml Cargo.lock go.sum Gemfile.lock composer.lock`);
const PIP_LIST = /(^|\/)(requirements|constraints)[^/]*(\/[^/]+)?\.txt$|[-_.]requirements\.txt$/;

/** These change what is installed though the lock file stays the same. */
const MANIFESTS = words(`package.json pnpm-workspace.yaml .npmrc .pnpmfile.cjs .pnpmfile.mjs .yarnrc .yarnrc.yml
  pyproject.toml setup.py setup.cfg Pipfile Cargo.toml go.mod Gemfile composer.json .gitmodules`);
const PATCH = /(^|\/)patches\/.+\.patch$/;

const MAX_LISTING_BYTES = 256 * 1024 ** 2;

/**
 * The commit's entries that decide what a setup installs, each with its mode and its object's id. Null if none of them is
 * a lock file or is named in `also`, since then nothing says when the result is out of date.
 */
export async function setupInputs(
  { gitDir, commit, submodules = [] }: SandboxSource,
  also: readonly string[],
  signal: AbortSignal,
): Promise<string[] | null> {
  const { stdout } = await promisify(execFile)("git", ["ls-tree", "-r", "-z", commit], {
    env: { PATH: process.env.PATH, GIT_DIR: gitDir, GIT_CONFIG_NOSYSTEM: "1", GIT_NO_REPLACE_OBJECTS: "1" },
    maxBuffer: MAX_LISTING_BYTES,
    signal,
  });
  const patterns = also.flatMap(compilePathPattern);
  let pinned = false;
  const inputs = stdout.split("\0").filter((entry) => {
    const path = entry.slice(entry.indexOf("\t") + 1);
    const isNamed = patterns.some((pattern) => pattern.matches(segmentsOf(`/workspace/${path}`)));
    const pins = isNamed || LOCK_FILES.has(basename(path)) || PIP_LIST.test(path);
    pinned ||= pins;
    return pins || MANIFESTS.has(basename(path)) || PATCH.test(path) || entry.startsWith("160000 ");
  });
  // The result holds the submodules' folders, and a run that could not fetch one must not get it from here.
  return pinned ? [...inputs, ...submodules.map((one) => `fetched ${one.commit}\t${one.path}`)] : null;
}

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { SandboxError } from "../provider.ts";
import { alteredPrograms, type FoundBuild, installedBuild } from "./find.ts";
import type { Build } from "./pins.ts";

const FETCH_MS = 20 * 60_000;

async function download(build: Build, stack: AsyncDisposableStack): Promise<FoundBuild> {
  const cwd = await mkdtemp(join(tmpdir(), "remit-harness-"));
  stack.defer(() => rm(cwd, { recursive: true, force: true }));
  const passed = Object.entries(process.env).filter(([name]) =>
    /^(PATH|HOME|NODE_EXTRA_CA_CERTS|npm_config_.*)$/i.test(name),
  );
  const options = { cwd, env: Object.fromEntries(passed), timeout: FETCH_MS };
  try {
    const { stdout } = await promisify(execFile)(
      "npm",
      ["pack", "--ignore-scripts", "--loglevel=error", build.spec],
      options,
    );
    const [archive, folder] = [stdout.trim().split("\n").at(-1) ?? "", join(cwd, "package")];
    await mkdir(folder);
    await promisify(execFile)(
      "tar",
      ["-xzf", archive, ...build.programs.map(({ file }) => `package/${file}`)],
      options,
    );
    return { ...build, folder };
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim().split("\n")[0] || String(error);
    throw new SandboxError(`${build.spec} could not be fetched: ${said}.`, "Check that npm reaches its registry.");
  }
}

/** npm installs only this machine's build, so on macOS the one for Linux is fetched, and kept while `stack` lasts. */
export async function obtainBuild(build: Build, stack: AsyncDisposableStack): Promise<FoundBuild> {
  const found = installedBuild(build) ?? (await download(build, stack));
  const [altered] = await alteredPrograms(found);
  if (!altered) return found;
  throw new SandboxError(`${altered} is not the pinned program of ${build.spec}.`, "Install Remit's packages again.");
}

import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { INSIDE } from "../layout.ts";
import { storable } from "../outcome.ts";
import { type SandboxArtifacts, SandboxError, type SandboxSpec } from "../provider.ts";
import {
  CHECKOUT_MS,
  checkoutCommand,
  DIFF_MS,
  diffCommand,
  leftOutOfDiff,
  MAX_DIFF_BYTES,
  packSource,
  START_PATCH,
} from "../workspace.ts";
import { type BoxEnd, describeEnd, startBox } from "./box.ts";
import { diagnose } from "./diagnose.ts";
import type { Host } from "./host.ts";
import { systemMounts } from "./mounts.ts";
import { giveToSandbox } from "./root.ts";

const GIT_LIMITS = { memoryBytes: 4 * 1024 ** 3, processes: 512, tempBytes: 512 * 1024 ** 2 };

async function runGit(host: Host, folder: string, step: "checkout" | "diff", commit: string): Promise<BoxEnd> {
  const real = await realpath(folder);
  const checkout = step === "checkout";
  return startBox({
    ...host,
    folder,
    role: "git",
    mounts: [
      ...systemMounts(folder),
      { kind: "write", source: join(real, "workspace"), target: INSIDE.workspace },
      { kind: checkout ? "write" : "read", source: join(real, "history"), target: INSIDE.history },
    ],
    limits: GIT_LIMITS,
    workingDirectory: "/tmp",
    command: checkout ? checkoutCommand(commit) : diffCommand(commit),
    maxOutputBytes: MAX_DIFF_BYTES,
    timeoutMs: checkout ? CHECKOUT_MS : DIFF_MS,
  }).ended;
}

export function whyBoxFailed(end: BoxEnd): string {
  if (end.killed === "output") return `it is larger than ${MAX_DIFF_BYTES / 1024 ** 2} MiB`;
  if (end.killed === "time") return "it took too long";
  if (end.killed === "memory") return "it needed too much memory";
  return storable(describeEnd(end));
}

export async function checkOut(
  host: Host,
  folder: string,
  { source, patch }: Pick<SandboxSpec, "source" | "patch">,
): Promise<void> {
  const [workspace, history] = [join(folder, "workspace"), join(folder, "history")];
  await mkdir(workspace);
  giveToSandbox(workspace, ...(await packSource(source, history)));
  if (patch) {
    await copyFile(patch, join(history, START_PATCH));
    giveToSandbox(join(history, START_PATCH));
  }
  const end = await runGit(host, folder, "checkout", source.commit);
  if (end.code !== 0 || end.killed) {
    throw (
      diagnose(end.stderrTail, host.bwrap) ??
      new SandboxError(
        `The checkout of ${source.commit}${patch ? " with the earlier run's diff" : ""} failed: ${whyBoxFailed(end)}.`,
        "Check that git can check this commit out, and that the disk has room.",
      )
    );
  }
  await writeFile(join(folder, "commit"), source.commit);
}

export async function makeDiff(findHost: () => Host, folder: string): Promise<Omit<SandboxArtifacts, "log">> {
  if (!existsSync(join(folder, "commit"))) return { diff: null, diffProblem: null };
  let reason: string;
  try {
    const end = await runGit(findHost(), folder, "diff", await readFile(join(folder, "commit"), "utf8"));
    if (end.code === 0 && !end.killed) return { diff: end.stdout, diffProblem: leftOutOfDiff(end.stderrTail) };
    reason = whyBoxFailed(end);
  } catch (error) {
    reason = error instanceof Error ? error.message : String(error);
  }
  return { diff: null, diffProblem: `The diff could not be made: ${reason}.` };
}

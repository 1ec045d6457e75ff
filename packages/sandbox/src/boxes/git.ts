import { existsSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { INSIDE } from "../layout.ts";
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
import { succeeded, whyBoxFailed } from "./end.ts";
import type { BoxEnd, Place } from "./engine.ts";

export const GIT_LIMITS = { memoryBytes: 4 * 1024 ** 3, processes: 512, tempBytes: 512 * 1024 ** 2 };

function runGit(place: Place, step: "checkout" | "diff", commit: string): Promise<BoxEnd> {
  const checkout = step === "checkout";
  return place.startChore({
    role: "git",
    areas: [
      { area: "workspace", kind: "write", target: INSIDE.workspace },
      { area: "history", kind: checkout ? "write" : "read", target: INSIDE.history },
    ],
    limits: GIT_LIMITS,
    command: checkout ? checkoutCommand(commit) : diffCommand(commit),
    maxOutputBytes: MAX_DIFF_BYTES,
    timeoutMs: checkout ? CHECKOUT_MS : DIFF_MS,
  }).ended;
}

export async function checkOut(place: Place, { source, patch }: Pick<SandboxSpec, "source" | "patch">): Promise<void> {
  await place.put("workspace");
  await place.put("history", async (history) => {
    await packSource(source, history);
    if (patch) await copyFile(patch, join(history, START_PATCH));
  });
  const end = await runGit(place, "checkout", source.commit);
  if (!succeeded(end)) {
    throw (
      end.fault ??
      new SandboxError(
        `The checkout of ${source.commit}${patch ? " with the earlier run's diff" : ""} failed: ${whyBoxFailed(end)}.`,
        "Check that git can check this commit out, and that the disk has room.",
      )
    );
  }
  await writeFile(join(place.folder, "commit"), source.commit);
}

export async function makeDiff(place: Place): Promise<Omit<SandboxArtifacts, "log">> {
  if (!existsSync(join(place.folder, "commit"))) return { diff: null, diffProblem: null };
  let reason: string;
  try {
    const end = await runGit(place, "diff", await readFile(join(place.folder, "commit"), "utf8"));
    if (succeeded(end)) return { diff: end.stdout, diffProblem: leftOutOfDiff(end.stderrTail) };
    reason = whyBoxFailed(end);
  } catch (error) {
    reason = error instanceof Error ? error.message : String(error);
  }
  return { diff: null, diffProblem: `The diff could not be made: ${reason}.` };
}

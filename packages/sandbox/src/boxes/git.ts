import { existsSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { INSIDE } from "../layout.ts";
import { type SandboxArtifacts, SandboxError, type SandboxSpec } from "../provider.ts";
import { checkoutCommand, NO_ROOM } from "../workspace/checkout.ts";
import { DIFF_MS, diffCommand, leftOutOfDiff, MAX_DIFF_BYTES } from "../workspace/diff.ts";
import { CHECKOUT_MS, packSource, START_PATCH } from "../workspace/history.ts";
import { succeeded, whyBoxFailed } from "./end.ts";
import type { AreaMount, BoxEnd, Chore, Place } from "./engine.ts";

export const GIT_LIMITS = { memoryBytes: 4 * 1024 ** 3, processes: 512, tempBytes: 512 * 1024 ** 2 };

function runGit(
  place: Place,
  history: AreaMount["kind"],
  run: Pick<Chore, "command" | "timeoutMs" | "limits">,
): Promise<BoxEnd> {
  const areas: AreaMount[] = [
    { area: "workspace", kind: "write", target: INSIDE.workspace },
    { area: "history", kind: history, target: INSIDE.history },
  ];
  return place.startChore({ role: "git", areas, maxOutputBytes: MAX_DIFF_BYTES, ...run }).ended;
}

/** False if the source alone is over the disk limit. */
export async function checkOut(
  place: Place,
  { source, patch, limits: { diskBytes } }: Pick<SandboxSpec, "source" | "patch" | "limits">,
): Promise<boolean> {
  await place.put("workspace");
  await place.put("history", async (history) => {
    await packSource(source, history);
    if (patch) await copyFile(patch, join(history, START_PATCH));
  });
  const end = await runGit(place, "write", {
    command: checkoutCommand(source.commit, diskBytes),
    timeoutMs: CHECKOUT_MS,
    limits: { ...GIT_LIMITS, diskBytes },
  });
  if (end.code === NO_ROOM) return false;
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
  return true;
}

export async function makeDiff(place: Place): Promise<Omit<SandboxArtifacts, "log">> {
  if (!existsSync(join(place.folder, "commit"))) return { diff: null, diffProblem: null };
  let reason: string;
  try {
    const command = diffCommand(await readFile(join(place.folder, "commit"), "utf8"));
    const end = await runGit(place, "read", { command, timeoutMs: DIFF_MS, limits: GIT_LIMITS });
    if (succeeded(end)) return { diff: end.stdout, diffProblem: leftOutOfDiff(end.stderrTail) };
    reason = whyBoxFailed(end);
  } catch (error) {
    reason = error instanceof Error ? error.message : String(error);
  }
  return { diff: null, diffProblem: `The diff could not be made: ${reason}.` };
}

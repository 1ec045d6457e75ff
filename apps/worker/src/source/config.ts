import { captureConfig, ConfigTooLarge } from "@remit/core/workspace";
import { type Found, type Platform, withTree } from "@remit/services";
import { spawnGit } from "./git.ts";
import type { RunSource } from "./of-run.ts";

const CAPTURE_MS = 60_000;

/** Undefined if the commit has no agent configuration. What cannot be captured is not used, and stops no run. */
export async function findConfig(
  { log }: Platform,
  { gitDir, commit, isDefault }: RunSource,
  stop: AbortSignal,
): Promise<Found | undefined> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(CAPTURE_MS)]);
  try {
    const capture = await withTree((args) => spawnGit({ gitDir, signal }, args), commit, captureConfig);
    return capture ? { capture, onDefaultBranch: isDefault === true } : undefined;
  } catch (error) {
    stop.throwIfAborted();
    if (error instanceof ConfigTooLarge) return { problem: error.message };
    log.error({ err: error, commit }, "a repository's configuration could not be captured");
    return { problem: "it could not be read, and the worker's log has the cause" };
  }
}

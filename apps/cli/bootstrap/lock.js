import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./path.js";
import { CHECKOUT, TOOLS } from "./places.js";
import { messageOf, note } from "./progress.js";
import { run } from "./run.js";

/**
 * The lock belongs to the open file, which outlives `flock`. So the kernel frees it however this process ends.
 * @param {number} descriptor
 */
export function tryLock(descriptor) {
  const { status, error } = spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "ignore", descriptor] });
  if (error) throw new Error("Remit's servers need Linux, with `flock` on PATH. Install util-linux.");
  return status === 0;
}

function openSetupLock() {
  try {
    mkdirSync(TOOLS, { recursive: true });
    return openSync(join(TOOLS, "lock"), "a");
  } catch (error) {
    throw new Error(
      `Remit has to finish setting up, and cannot write to ${CHECKOUT} (${messageOf(error)}). ` +
        "Run this once as the folder's owner, or use a clone of your own.",
    );
  }
}

/**
 * Does `work` unless `isDone`. Launchers that share the checkout take turns, so only the first one does it.
 * @param {() => boolean} isDone
 * @param {() => Promise<unknown>} work
 */
export async function setUpOnce(isDone, work) {
  if (isDone()) return;
  const descriptor = openSetupLock();
  try {
    // The client commands also run on systems that have no flock.
    if (findProgram("flock") && !tryLock(descriptor)) {
      note("Waiting for another Remit to finish setting up ...");
      await run("flock", ["3"], { descriptor });
    }
    if (!isDone()) await work();
  } finally {
    closeSync(descriptor);
  }
}

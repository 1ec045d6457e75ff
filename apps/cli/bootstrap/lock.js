import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./path.js";
import { CHECKOUT, IS_PACKAGE, TOOLS } from "./places.js";
import { messageOf, note } from "./progress.js";
import { run } from "./run.js";

/**
 * The command that locks descriptor 3. macOS has no `flock`, but its Perl makes the same call.
 * @param {boolean} wait
 * @returns {[string, string[]] | null}
 */
function lockCommand(wait) {
  if (findProgram("flock")) return ["flock", wait ? ["3"] : ["-n", "3"]];
  const script = `open(my $file, ">>&=3") or die; exit !flock($file, LOCK_EX${wait ? "" : " | LOCK_NB"})`;
  return findProgram("perl") ? ["perl", ["-MFcntl=:flock", "-e", script]] : null;
}

/**
 * The lock belongs to the open file, which outlives that command. So the kernel frees it however this process ends.
 * @param {number} descriptor
 */
export function tryLock(descriptor) {
  const command = lockCommand(false);
  if (!command) throw new Error("Remit's servers need Linux or macOS, with `flock` or `perl` on PATH.");
  return spawnSync(...command, { stdio: ["ignore", "ignore", "ignore", descriptor] }).status === 0;
}

function openSetupLock() {
  try {
    mkdirSync(TOOLS, { recursive: true });
    return openSync(join(TOOLS, "lock"), "a");
  } catch (error) {
    const [folder, fix] = IS_PACKAGE
      ? [TOOLS, "Set XDG_CACHE_HOME to a folder of your own."]
      : [CHECKOUT, "Run this once as the folder's owner, or use a clone of your own."];
    throw new Error(`Remit has to finish setting up, and cannot write to ${folder} (${messageOf(error)}). ${fix}`);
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
    // The client commands also run on systems that have neither.
    const waiting = lockCommand(true);
    if (waiting && !tryLock(descriptor)) {
      note("Waiting for another Remit to finish setting up ...");
      await run(...waiting, { descriptor });
    }
    if (!isDone()) await work();
  } finally {
    closeSync(descriptor);
  }
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import module from "node:module";
import { constants } from "node:os";
import { dirname } from "node:path";
import { ensureDependencies, refuseRepair } from "./dependencies.js";
import { findNode, isNewEnough } from "./node.js";
import { findProgram, putFirstOnPath } from "./path.js";
import { COMPILED, IS_PACKAGE, TOOLS_BIN } from "./places.js";
import { messageOf, note } from "./progress.js";
import { STOP_SIGNALS } from "./run.js";

const TELEMETRY_OFF = { NEXT_TELEMETRY_DISABLED: "1", TURBO_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1" };

const NOT_BUILT =
  "This package of Remit was made without its build, as happens when npm may not run scripts. " +
  "Run `npm pack` in a clone, with scripts allowed, and install the file that it writes.";

/**
 * Node 20 cannot replace its own process, so it stays as a parent that passes on signals and the exit status.
 * @param {string} node
 */
async function moveTo(node) {
  const child = spawn(node, process.argv.slice(1), { stdio: ["inherit", "inherit", "inherit", "ipc"] });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  const [code, signal] = /** @type {[number | null, NodeJS.Signals]} */ (await once(child, "exit"));
  process.exitCode = code ?? 128 + constants.signals[signal];
}

/** The channel closes when the parent dies, even by SIGKILL. */
function stopWithParent() {
  process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
}

/** npm, next and vitest start whichever `node` comes first on PATH. */
function shareNode() {
  const first = findProgram("node");
  if (first && realpathSync(first) === realpathSync(process.execPath)) return;
  putFirstOnPath(dirname(process.execPath));
  putFirstOnPath(TOOLS_BIN);
}

/**
 * Gets a Node that runs TypeScript, and the npm packages, then runs a module. Everything up to that works on Node 20.
 * @param {URL} entry
 */
export async function launch(entry) {
  try {
    if (IS_PACKAGE && !existsSync(entry)) throw new Error(NOT_BUILT);
    Object.assign(process.env, TELEMETRY_OFF);
    putFirstOnPath(TOOLS_BIN);
    if (!isNewEnough()) return await moveTo(await findNode());
    stopWithParent();
    shareNode();
    if (!IS_PACKAGE && process.argv.slice(2).find((word) => !word.startsWith("-")) === "doctor") refuseRepair();
    if (!IS_PACKAGE) await ensureDependencies();
    module.enableCompileCache(COMPILED);
    await import(entry.href);
  } catch (error) {
    note(process.env.REMIT_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error));
    process.exitCode = 1;
  }
}

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installerEnvironment } from "./installers.js";
import { setUpOnce } from "./lock.js";
import { CHECKOUT } from "./places.js";
import { withProgress } from "./progress.js";
import { run } from "./run.js";

/** npm writes this last, so an interrupted install has none. */
const INSTALLED = "node_modules/.package-lock.json";

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  return JSON.parse(readFileSync(file, "utf8")).packages;
}

/** @param {string} checkout */
export function dependenciesAreCurrent(checkout) {
  if (!existsSync(join(checkout, INSTALLED))) return false;
  const installed = packagesIn(join(checkout, INSTALLED));
  return Object.entries(packagesIn(join(checkout, "package-lock.json"))).every(([path, { version, optional }]) => {
    if (!path.includes("node_modules/")) return true;
    return installed[path] ? installed[path].version === version : optional === true;
  });
}

/** A first install is only what lets the doctor run at all. A later one would change what a running Remit loads. */
export function refuseRepair() {
  if (!existsSync(join(CHECKOUT, INSTALLED)) || dependenciesAreCurrent(CHECKOUT)) return;
  throw new Error(
    "The installed npm packages are not those of the lock, and the doctor repairs nothing. Stop Remit, and run `npm ci`.",
  );
}

export function ensureDependencies() {
  return setUpOnce(
    () => dependenciesAreCurrent(CHECKOUT),
    () => {
      // `npm ci` starts by emptying node_modules, from which another install may be running.
      const command = existsSync(join(CHECKOUT, INSTALLED)) ? ["install", "--no-save"] : ["ci"];
      // An `npm pack --dry-run` or `npm install --global` that led here hands its options down.
      const args = [...command, "--include=dev", "--include=optional", "--no-dry-run", "--no-global"];
      return withProgress("Installing npm packages", () => run("npm", args, { env: installerEnvironment() }));
    },
  );
}

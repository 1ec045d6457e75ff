import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Every program of that name on PATH, in order. Relative entries are skipped, since they follow the caller's folder.
 * @param {string} name
 */
export function findPrograms(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .filter(isProgram);
}

/**
 * The first of these programs that is on PATH.
 * @param {string[]} names
 */
export function findProgram(...names) {
  return names.flatMap(findPrograms)[0];
}

/** @param {string} folder */
export function putFirstOnPath(folder) {
  const rest = (process.env.PATH ?? "").split(delimiter).filter((entry) => entry && entry !== folder);
  process.env.PATH = [folder, ...rest].join(delimiter);
}

/**
 * Whether `program --version` reports at least this version.
 * @param {string} program
 * @param {number} major
 */
export function isAtLeast(program, major, minor = 0) {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8", timeout: 10_000 });
  const [, found, foundMinor] = (/(\d+)\.(\d+)/.exec(stdout ?? "") ?? []).map(Number);
  return Number(found) > major || (found === major && Number(foundMinor) >= minor);
}

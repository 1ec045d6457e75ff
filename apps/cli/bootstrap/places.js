import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The top of Remit's own files. A package's `dist/` has the same layout as a checkout. */
export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url)).replace(/\/$/, "");

/** A package holds only built code. An upgrade replaces its folder, which may be root's, so nothing is written there. */
export const IS_PACKAGE = !existsSync(join(CHECKOUT, "apps/cli/src"));

/**
 * Where an installed Remit keeps what must last, and what can be made again.
 * @param {NodeJS.ProcessEnv} env
 * @param {string} platform
 * @param {string} home
 */
export function userFolders(env, platform, home) {
  const [data, cache] =
    platform === "darwin" ? ["Library/Application Support", "Library/Caches"] : [".local/share", ".cache"];
  // The XDG specification says to ignore a relative path.
  const within = (/** @type {string} */ usual, setting = "") =>
    join(isAbsolute(setting) ? setting : join(home, usual), "remit");
  return { data: within(data, env.XDG_DATA_HOME), cache: within(cache, env.XDG_CACHE_HOME) };
}

const folders = IS_PACKAGE
  ? userFolders(process.env, process.platform, homedir())
  : { data: join(CHECKOUT, ".remit-data"), cache: join(CHECKOUT, ".remit-tools") };

export const USUAL_DATA = folders.data;

/** Programs that the launcher installed. Every install that runs from this checkout, or as this user, shares them. */
export const TOOLS = folders.cache;
export const TOOLS_BIN = join(TOOLS, "bin");

/** Node's cache of compiled modules, which spares each later start from stripping types again. */
export const COMPILED = join(TOOLS, "compiled");

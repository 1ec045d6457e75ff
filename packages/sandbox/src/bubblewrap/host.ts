import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { INSIDE } from "../layout.ts";
import type { BubblewrapOptions } from "../options.ts";
import { checkoutRoot } from "../paths.ts";
import { SandboxError } from "../provider.ts";
import { type Mount, readOnly } from "./mounts.ts";
import { findBubblewrap } from "./programs.ts";
import { letSandboxEnter } from "./root.ts";

/** What every box on this machine shares. */
export interface Host {
  bwrap: string;
  hide: string[];
  harnessDir?: string;
}

export function inspectHost(options: BubblewrapOptions): Host {
  // Some system accounts have a folder of programs as their home.
  const home = /^(\/usr)?\/(s?bin)?$/.test(homedir()) ? [] : [homedir()];
  return {
    bwrap: findBubblewrap(options.bwrap ?? process.env.REMIT_BWRAP),
    harnessDir: options.harnessDir,
    hide: [...options.hide, options.root, ...home, checkoutRoot(), "/usr/local/etc"].map((path) => resolve(path)),
  };
}

/** The folder rather than the socket, because a gateway that restarts makes a new socket. */
export function socketMount({ socketDir }: BubblewrapOptions, { hide }: Host): Mount {
  mkdirSync(socketDir, { recursive: true, mode: 0o700 });
  const mount = readOnly(socketDir, INSIDE.socketDir);
  if (hide.some((folder) => existsSync(folder) && realpathSync(folder) === mount.source)) {
    throw new SandboxError(`The gateway's socket lies directly in ${socketDir}.`, "Give it a folder of its own.");
  }
  letSandboxEnter(socketDir);
  return mount;
}

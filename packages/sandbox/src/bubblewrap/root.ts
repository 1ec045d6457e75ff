import { chmodSync, lchownSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Bind, Mount } from "./mounts.ts";
import { relocate } from "./programs.ts";

// A user namespace made by root keeps root's access to files, so root hands over to an id that no account uses.
const UNPRIVILEGED_ID = 65533;

// Always present, open to all, and never the home of anything that a sandbox needs.
const STAGE = "/sys";

const STAGE_AND_DROP = `
  umask 022
  mount -n -t tmpfs -o mode=755 stage ${STAGE}
  while [ "$1" != -- ]; do
    if [ -d "$1" ]; then mkdir -p "$2"; else mkdir -p "\${2%/*}"; : >> "$2"; fi
    mount -n --bind "$1" "$2"
    shift 2
  done
  shift
  exec setpriv --reuid=${UNPRIVILEGED_ID} --regid=${UNPRIVILEGED_ID} --clear-groups --inh-caps=-all "$@"`;

/** False also where uid 0 is only an ordinary user's name inside a user namespace. */
export function isRoot(): boolean {
  return process.getuid?.() === 0 && !/^\s*0\s+[1-9]\d*\s+1\s*$/.test(readFileSync("/proc/self/uid_map", "utf8"));
}

export function giveToSandbox(...paths: string[]): void {
  if (isRoot()) for (const path of paths) lchownSync(path, UNPRIVILEGED_ID, UNPRIVILEGED_ID);
}

export function letSandboxEnter(folder: string): void {
  if (isRoot()) chmodSync(folder, statSync(folder).mode | 0o005);
}

export function isOpenToAll(path: string): boolean {
  const parent = dirname(path);
  return parent === path || ((statSync(parent).mode & 0o001) !== 0 && isOpenToAll(parent));
}

/**
 * Bubblewrap looks its sources up as the unprivileged user, who cannot pass through root's private folders. So root
 * first binds those sources to open paths, in a mount namespace that nothing else sees.
 */
export function dropRoot(bwrap: string, mounts: Mount[]): { prefix: string[]; bwrap: string; mounts: Mount[] } {
  const staged: Bind[] = isOpenToAll(bwrap)
    ? []
    : relocate(bwrap, "bwrap", STAGE).filter(({ target }) => target.startsWith(`${STAGE}/`));
  const program = staged[0]?.target ?? bwrap;
  const reachable = mounts.map((mount, index) => {
    if (mount.kind === "link" || isOpenToAll(mount.source)) return mount;
    staged.push({ ...mount, target: `${STAGE}/${index}` });
    return { ...mount, source: `${STAGE}/${index}` };
  });
  const pairs = staged.flatMap(({ source, target }) => [source, target]);
  return {
    prefix: ["unshare", "--mount", "--propagation=private", "/bin/sh", "-ec", STAGE_AND_DROP, "sh", ...pairs, "--"],
    bwrap: program,
    mounts: reachable,
  };
}

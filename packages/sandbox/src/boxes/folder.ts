import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";

/** Fails with EEXIST rather than take over another sandbox's folder. */
export async function createFolder(folder: string): Promise<void> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  await mkdir(folder, { mode: 0o700 });
}

export async function removeFolder(folder: string): Promise<void> {
  // Unlike Node's, these tools walk trees that are deeper than the longest path. Neither follows links.
  const script = 'rm -rf -- "$1" 2> /dev/null || { chmod -R u+rwx "$1"; rm -rf -- "$1"; }';
  await promisify(execFile)("/bin/sh", ["-c", script, "sh", folder], { env: { PATH: "/usr/bin:/bin" } });
}

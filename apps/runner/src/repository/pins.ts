import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import type { Pins } from "@remit/contracts";

export const WORKSPACE = "/workspace";
const MOST_ENTRIES = 5000;

/** Whether the files that a command was approved with are still those, with none added to their folders. */
export function pinsHold({ paths, digest }: Pins): boolean {
  const lines: string[] = [];
  const queue = new Set(paths);
  try {
    for (const path of queue) {
      const at = `${WORKSPACE}/${path}`;
      const stats = statSync(at, { throwIfNoEntry: false });
      if (stats?.isDirectory()) for (const name of readdirSync(at)) queue.add(`${path}/${name}`);
      else if (stats?.isFile()) lines.push(`${path}\0${hash("sha256", readFileSync(at))}\n`);
      else if (stats) return false;
      if (queue.size > MOST_ENTRIES) return false;
    }
  } catch {
    return false;
  }
  return hash("sha256", lines.toSorted().join("")) === digest;
}

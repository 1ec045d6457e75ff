import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import type { Pins } from "@remit/contracts";

export const WORKSPACE = "/workspace";
const MOST_ENTRIES = 5000;

/** Null if one of them cannot be read. */
function digestOf(paths: string[]): string | null {
  const lines: string[] = [];
  const queue = new Set(paths);
  try {
    for (const path of queue) {
      const at = `${WORKSPACE}/${path}`;
      const stats = statSync(at, { throwIfNoEntry: false });
      if (stats?.isDirectory()) for (const name of readdirSync(at)) queue.add(`${path}/${name}`);
      else if (stats?.isFile()) lines.push(`${path}\0${hash("sha256", readFileSync(at))}\n`);
      else if (stats) return null;
      if (queue.size > MOST_ENTRIES) return null;
    }
  } catch {
    return null;
  }
  return hash("sha256", lines.toSorted().join(""));
}

/** Call it before the agent exists. A script that the commit lacks must stay as setup left it, if only by being absent. */
export function pinsAtStart({ paths, digest, absent = [] }: Pins): Pins[] {
  return [
    { paths, digest },
    { paths: absent, digest: digestOf(absent) ?? "" },
  ];
}

/** Whether the files that a command was approved with are still those, with none added to their folders. */
export function pinsHold(all: Pins[]): boolean {
  return all.every(({ paths, digest }) => digestOf(paths) === digest);
}

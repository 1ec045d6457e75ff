import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "../../bootstrap/lock.js";
import { messageOf } from "../../bootstrap/progress.js";

export type Environment = Record<string, string>;

/** A folder that is there while a restore has not finished. */
export const RESTORING = "restoring";

const LOCK = "lock";
const RUNNING = "running.json";

/** The right to start the servers of one data folder. */
export interface FolderLock extends Disposable {
  /** Tells operator commands how to reach the stores, until the lock is released. */
  publish(environment: Environment): void;
}

function openLock(dataDir: string): number {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    return openSync(join(dataDir, LOCK), "a", 0o600);
  } catch (error) {
    throw new Error(
      `Cannot use the data folder ${dataDir} (${messageOf(error)}). Run as its owner, or set REMIT_DATA_DIR.`,
    );
  }
}

/** Null when another process holds the folder. */
export function lockDataFolder(dataDir: string): FolderLock | null {
  const descriptor = openLock(dataDir);
  if (!tryLock(descriptor)) {
    closeSync(descriptor);
    return null;
  }
  const running = join(dataDir, RUNNING);
  rmSync(running, { force: true });
  writeFileSync(join(dataDir, LOCK), String(process.pid));
  return {
    publish(environment) {
      writeFileSync(`${running}.new`, JSON.stringify(environment), { mode: 0o600 });
      renameSync(`${running}.new`, running);
    },
    [Symbol.dispose]() {
      rmSync(running, { force: true });
      closeSync(descriptor);
    },
  };
}

export function lockHolder(dataDir: string): string {
  return readFileSync(join(dataDir, LOCK), "utf8");
}

/** Null until the folder's holder has its stores up. */
export function publishedEnvironment(dataDir: string): Environment | null {
  try {
    return JSON.parse(readFileSync(join(dataDir, RUNNING), "utf8")) as Environment;
  } catch {
    return null;
  }
}

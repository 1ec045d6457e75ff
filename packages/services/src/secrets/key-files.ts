import { randomBytes } from "node:crypto";
import {
  chownSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

export const KEY_TEXT = /^[0-9a-f]{64}$/i;

export const keyPath = (dataDir: string, name = ""): string => join(dataDir, "keys", name);

/** The numbers that `name` captures in the names of the files, newest first. */
export function numbersOfFiles(dataDir: string, name: RegExp): number[] {
  const found = readdirSync(keyPath(dataDir)).flatMap((file) => name.exec(file)?.[1] ?? []);
  return found.map(Number).sort((a, b) => b - a);
}

/** The file appears whole, and is on disk before the database can come to depend on it. */
function put(dataDir: string, name: string, text: string, place: (draft: string, path: string) => void): void {
  const path = keyPath(dataDir, name);
  // Not by process id, which replicas in containers have in common.
  const draft = `${path}.${randomBytes(6).toString("hex")}`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  try {
    // A command that is run with sudo must not leave a key that the servers cannot read.
    const { uid, gid } = statSync(keyPath(dataDir));
    if (process.getuid?.() === 0 && uid !== 0) chownSync(draft, uid, gid);
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  const folder = openSync(keyPath(dataDir), "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

export function replaceFile(dataDir: string, name: string, text: string): void {
  put(dataDir, name, text, renameSync);
}

export function ensureFile(dataDir: string, name: string, text: string): void {
  if (existsSync(keyPath(dataDir, name))) return;
  try {
    // Unlike a rename, a link fails if another process has just made the file.
    put(dataDir, name, text, linkSync);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

export function ensureKey(dataDir: string, name: string): void {
  ensureFile(dataDir, name, `${randomBytes(32).toString("hex")}\n`);
}

export function readKey(dataDir: string, name: string): string {
  const path = keyPath(dataDir, name);
  if (!existsSync(path)) throw new Error(`The key ${path} is missing. Run \`remit up\`, or restore it from a backup.`);
  const key = readFileSync(path, "utf8").trim();
  if (!KEY_TEXT.test(key)) throw new Error(`The key ${path} is damaged. Restore it from a backup.`);
  return key;
}

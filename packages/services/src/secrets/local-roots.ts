import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { ensureKey, keyPath, readKey } from "./key-files.ts";

/** A root key that Remit itself holds, in a file or from the environment. */
export interface LocalRoot {
  /** Names the key without giving it away. */
  id: string;
  key: Buffer;
}

export interface FileRoot extends LocalRoot {
  file: string;
}

export const FIRST_ROOT = "root.key";
const ROOT_FILE = /^root(?:-([1-9]\d{0,8}))?\.key$/;

export function localRoot(hex: string): LocalRoot {
  const key = Buffer.from(hex, "hex");
  return { id: createHash("sha256").update("remit root key id").update(key).digest("hex").slice(0, 16), key };
}

export function fileRoot(dataDir: string, file: string): FileRoot {
  return { ...localRoot(readKey(dataDir, file)), file };
}

const rootFiles = (dataDir: string): string[] => readdirSync(keyPath(dataDir)).filter((name) => ROOT_FILE.test(name));

/** Read at each use, so a rotation needs no restart. A file that is damaged, or has just gone, hides no other. */
export function fileRoots(dataDir: string): FileRoot[] {
  return rootFiles(dataDir).flatMap((file) => {
    try {
      return fileRoot(dataDir, file);
    } catch {
      return [];
    }
  });
}

/** No file is ever renamed or written again, so no reader can find one key under another's name. */
export function addFileRoot(dataDir: string): FileRoot {
  const numbers = rootFiles(dataDir).map((name) => Number(ROOT_FILE.exec(name)?.[1] ?? 1));
  const file = `root-${Math.max(1, ...numbers) + 1}.key`;
  ensureKey(dataDir, file);
  return fileRoot(dataDir, file);
}

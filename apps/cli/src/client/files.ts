import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { isReadFromFolder, isSearched } from "@remit/core";

export const STDIN = "-";

const WHY: Partial<Record<string, string>> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

export function cannotRead(path: string, error: unknown): Error {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new Error(`Cannot read ${path}: ${WHY[code] ?? message}.`);
}

export async function readText(path: string, { lenient = false } = {}): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: !lenient }).decode(
      await (path === STDIN ? buffer(process.stdin) : readFile(path)),
    );
  } catch (error) {
    throw cannotRead(path === STDIN ? "standard input" : path, error);
  }
}

async function yamlUnder(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!isSearched(entry.name)) continue;
    if (entry.isDirectory()) found.push(...(await yamlUnder(join(folder, entry.name))));
    else if (isReadFromFolder(entry.name)) found.push(join(folder, entry.name));
  }
  return found.sort();
}

/** The file itself, or a folder's YAML files at any depth. */
export async function resourceFiles(path: string): Promise<string[]> {
  if (path === STDIN) return [path];
  return stat(path)
    .then((stats) => (stats.isDirectory() ? yamlUnder(path) : [path]))
    .catch((error: unknown) => Promise.reject(cannotRead(path, error)));
}

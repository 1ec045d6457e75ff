import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Witness } from "@remit/core/evidence";
import { loginFile } from "../client/login-file.ts";
import { type KeptCheckpoint, readCheckpoint, readKeys } from "./files.ts";
import { readMirror } from "./mirror.ts";

/** What a watcher has on its own machine. */
export interface Kept {
  checkpoint: KeptCheckpoint | null;
  /** Each key that it has seen sign, oldest first. */
  keys: string[];
}

export const keyFileOf = (file: string): string => `${file}.key`;

/** By names that the auditor chose, so that a server cannot make the watcher start afresh by giving another id. */
export function usualFile(url: string, slug: string): string {
  const server = new URL(url).host;
  return join(dirname(loginFile()), "checkpoints", `${server}_${slug}.checkpoint`.replace(/[^\w.-]/g, "_"));
}

export async function readKept(file: string): Promise<Kept> {
  return {
    checkpoint: existsSync(file) ? await readCheckpoint(file) : null,
    keys: existsSync(keyFileOf(file)) ? await readKeys([keyFileOf(file)]) : [],
  };
}

export async function replaceFile(file: string, text: string): Promise<void> {
  const draft = `${file}.${process.pid}.part`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, text, { flush: true });
  await rename(draft, file);
}

export async function readWitness(file: string | undefined): Promise<Witness | undefined> {
  if (file === undefined) return undefined;
  const checkpoint = await readCheckpoint(file);
  return { checkpoint, rootAt: async (size) => (await readMirror(file, checkpoint, size))?.passed ?? null };
}

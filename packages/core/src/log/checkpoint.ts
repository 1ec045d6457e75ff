import { fromBase64, toBase64 } from "./base64.ts";
import { isSignedBy, type Note, parseKey, parseNote } from "./note.ts";
import { HASH_BYTES, type TreeHead } from "./tree.ts";

/** A C2SP tlog-checkpoint. */
export interface Checkpoint extends TreeHead {
  origin: string;
  note: Note;
}

/** A log's name, which is also that of its keys. `generation` starts at 1, and rises with each new log. */
export function originOf(orgId: string, generation: number): string {
  return `remit/${orgId}/${generation}`;
}

export function parseOrigin(origin: string): { orgId: string; generation: number } | null {
  const [, orgId, generation] = /^remit\/([0-9a-f-]{36})\/([1-9]\d{0,8})$/.exec(origin) ?? [];
  return orgId ? { orgId, generation: Number(generation) } : null;
}

export function checkpointText(origin: string, { size, root }: TreeHead): string {
  return `${origin}\n${size}\n${toBase64(root)}\n`;
}

/** It does not check a signature. */
export function parseCheckpoint(signed: string): Checkpoint | null {
  const note = parseNote(signed);
  const lines = note?.text.slice(0, -1).split("\n") ?? [];
  const [origin = "", size = "", encoded = ""] = lines;
  const root = fromBase64(encoded);
  if (!note || lines.includes("") || !/^(?:0|[1-9]\d{0,14})$/.test(size) || root?.length !== HASH_BYTES) return null;
  return { origin, size: Number(size), root, note };
}

/** The one of these keys that signed it. A key signs only for the log that it is named after. */
export async function signerOf({ origin, note }: Checkpoint, keys: readonly string[]): Promise<string | null> {
  for (const key of keys) if (parseKey(key)?.name === origin && (await isSignedBy(note, key))) return key;
  return null;
}

import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { ensureFile, keyPath, replaceFile } from "./key-files.ts";
import { fileRoot, FIRST_ROOT } from "./local-roots.ts";

const KeyState = z.object({
  /** Never changes, since cookies and Redis keys are named after it. */
  install: z.string().regex(/^[0-9a-f]{16}$/),
  /** What wraps new data keys: the id of a local key, or `vault:MOUNT/NAME`. */
  root: z.string().regex(/^([0-9a-f]{16}|vault:.+)$/),
  /** A rotation of the root key has begun and not ended. */
  rewrapping: z.literal(true).optional(),
  /** When a rotation of the data keys began, by the database's clock, if it has not ended. */
  resealingSince: z.iso.datetime().optional(),
});

/** Says which root key is in use. It holds no secret. */
export type KeyState = z.infer<typeof KeyState>;

const FILE = "state.json";
const textOf = (state: KeyState): string => `${JSON.stringify(state)}\n`;

export const hasState = (dataDir: string): boolean => existsSync(keyPath(dataDir, FILE));

/** An install that has only ever had root.key needs no such file. */
export function readState(dataDir: string): KeyState {
  if (!hasState(dataDir)) {
    const { id } = fileRoot(dataDir, FIRST_ROOT);
    return { install: id, root: id };
  }
  const text = readFileSync(keyPath(dataDir, FILE), "utf8");
  try {
    return KeyState.parse(JSON.parse(text));
  } catch {
    throw new Error(`${keyPath(dataDir, FILE)} is damaged. Restore it from a backup.`);
  }
}

export function startState(dataDir: string, state: KeyState): void {
  ensureFile(dataDir, FILE, textOf(state));
}

/** Only under the rotation's lock. */
export function changeState(dataDir: string, changes: Partial<Omit<KeyState, "install">>): void {
  replaceFile(dataDir, FILE, textOf({ ...readState(dataDir), ...changes }));
}

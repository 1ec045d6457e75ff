import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { ensureAuthority, hasAuthority } from "./authority.ts";
import { ensureKey, keyPath, numbersOfFiles, readKey } from "./key-files.ts";
import { FIRST_ROOT, localRoot } from "./local-roots.ts";
import { type RootSources, transitName } from "./sources.ts";
import { hasState, readState, startState } from "./state.ts";

export interface Keys {
  installId: string;
  /** Signs session cookies. */
  session: string;
}

const SESSION = "session.key";

const signingFile = (number: number): string => `signing-${number}.key`;

/** Newest first. There are two only while a rotation is under way. */
const signingNumbers = (dataDir: string): number[] => numbersOfFiles(dataDir, /^signing-([1-9]\d{0,8})\.key$/);

/** The settings choose only the first root key. After that, only a rotation does. */
function ensureRoot(dataDir: string, { rootKeys: [given], transit }: RootSources): void {
  if (hasState(dataDir) || existsSync(keyPath(dataDir, FIRST_ROOT))) return;
  const id = given && localRoot(given).id;
  // An install that has run before, and whose root.key the operator has moved into the environment.
  if (id && existsSync(keyPath(dataDir, SESSION))) return startState(dataDir, { install: id, root: id });
  const root = transit ? transitName(transit) : id;
  if (root) startState(dataDir, { install: randomBytes(8).toString("hex"), root });
  else ensureKey(dataDir, FIRST_ROOT);
}

/** Generates whichever keys are missing. It never replaces one. */
export function ensureKeys(dataDir: string, sources: RootSources = { rootKeys: [], transit: undefined }): void {
  mkdirSync(keyPath(dataDir), { recursive: true, mode: 0o700 });
  ensureRoot(dataDir, sources);
  ensureKey(dataDir, SESSION);
  if (signingNumbers(dataDir).length === 0) ensureKey(dataDir, signingFile(1));
  ensureAuthority(dataDir);
}

/** Whether `ensureKeys` has got to its end, perhaps in another process. */
export const hasKeys = (dataDir: string): boolean => existsSync(keyPath(dataDir)) && hasAuthority(dataDir);

export function readKeys(dataDir: string): Keys {
  return { installId: readState(dataDir).install, session: readKey(dataDir, SESSION) };
}

/** What each organisation's signing key is derived from, newest first. Read at each use, so a rotation needs no restart. */
export function readSigningSecrets(dataDir: string): [Buffer, ...Buffer[]] {
  const read = (number: number): Buffer => Buffer.from(readKey(dataDir, signingFile(number)), "hex");
  const [newest = 1, ...older] = signingNumbers(dataDir);
  return [read(newest), ...older.map(read)];
}

/** Adds a signing secret, and gives a function that destroys the older ones. */
export function addSigningSecret(dataDir: string): () => void {
  const older = signingNumbers(dataDir);
  ensureKey(dataDir, signingFile((older[0] ?? 0) + 1));
  return () => {
    for (const number of older) rmSync(keyPath(dataDir, signingFile(number)), { force: true });
  };
}

import { createHash, randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Keys {
  /** Wraps each organisation's data keys. */
  root: Buffer;
  /** Names the root key, and so the install, without giving it away. */
  rootId: string;
  /** Signs session cookies. */
  session: string;
}

const FILES = { root: "root.key", session: "session.key" };

function ensureKey(dataDir: string, name: string): void {
  const path = join(dataDir, "keys", name);
  if (existsSync(path)) return;
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  try {
    // Unlike a rename, a link fails if another process has just made the key.
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

const signingFile = (number: number): string => `signing-${number}.key`;

/** Newest first. There are two only while a rotation is under way. */
function signingNumbers(dataDir: string): number[] {
  const numbers = readdirSync(join(dataDir, "keys")).flatMap(
    (name) => /^signing-([1-9]\d{0,8})\.key$/.exec(name)?.[1] ?? [],
  );
  return numbers.map(Number).sort((a, b) => b - a);
}

/** Generates whichever keys are missing. It never replaces one. */
export function ensureKeys(dataDir: string): void {
  mkdirSync(join(dataDir, "keys"), { recursive: true, mode: 0o700 });
  for (const name of Object.values(FILES)) ensureKey(dataDir, name);
  if (signingNumbers(dataDir).length === 0) ensureKey(dataDir, signingFile(1));
}

function readKey(dataDir: string, name: string): string {
  const path = join(dataDir, "keys", name);
  if (!existsSync(path)) throw new Error(`The key ${path} is missing. Run \`remit up\`, or restore it from a backup.`);
  const key = readFileSync(path, "utf8").trim();
  if (!/^[0-9a-f]{64}$/.test(key)) throw new Error(`The key ${path} is damaged. Restore it from a backup.`);
  return key;
}

export function readKeys(dataDir: string): Keys {
  const root = Buffer.from(readKey(dataDir, FILES.root), "hex");
  const rootId = createHash("sha256").update("remit root key id").update(root).digest("hex").slice(0, 16);
  return { root, rootId, session: readKey(dataDir, FILES.session) };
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
    for (const number of older) rmSync(join(dataDir, "keys", signingFile(number)), { force: true });
  };
}

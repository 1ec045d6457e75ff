import { createHash, randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

/** Generates whichever keys are missing. It never replaces one. */
export function ensureKeys(dataDir: string): void {
  const folder = join(dataDir, "keys");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of Object.values(FILES).map((name) => join(folder, name))) {
    if (existsSync(path)) continue;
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

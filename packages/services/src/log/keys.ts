import { createPrivateKey, createPublicKey, hkdfSync, sign } from "node:crypto";
import { formatKey, type NoteSigner, originOf, parseKey, parseOrigin } from "@remit/core/log";
import { logKeys, prepare, type Tenant, type TenantDb } from "@remit/db";
import { LRUCache } from "lru-cache";
import type { Platform } from "../platform/platform.ts";
import { readSigningSecrets } from "../secrets/keys.ts";
import type { LogKey } from "./memory.ts";

/** RFC 8410: what comes before an Ed25519 seed in PKCS #8. */
const PKCS8 = Buffer.from("302e020100300506032b657004220420", "hex");

/** An organisation's keys, as far as the signer believes them. */
export interface Keyring {
  /** Oldest first. The last is `key`. */
  keys: LogKey[];
  key: string;
  origin: string;
  /** Null if the secret of `key` is not on this host, or the database names a later key whose secret is not. */
  signer: NoteSigner | null;
  stored: (LogKey & { number: number })[];
  /** The key that the newest secret gives a log. */
  newest(this: void, origin: string): NoteSigner;
}

const storedKeys = prepare()((db) => db.select().from(logKeys).orderBy(logKeys.number));

/** Deriving and importing a key takes longer than signing with it. */
const signers = new LRUCache<string, NoteSigner>({ max: 1000 });

function derive(secret: Buffer, origin: string): NoteSigner {
  const name = `${secret.toString("hex")} ${origin}`;
  const signer = signers.get(name) ?? importSigner(secret, origin);
  signers.set(name, signer);
  return signer;
}

function importSigner(secret: Buffer, origin: string): NoteSigner {
  const seed = Buffer.from(hkdfSync("sha256", secret, "", `remit signing key ${origin}`, 32));
  const key = createPrivateKey({ key: Buffer.concat([PKCS8, seed]), format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(key).export({ format: "jwk" });
  return { key: formatKey(origin, Buffer.from(x, "base64url")), sign: (text) => sign(null, text, key) };
}

export function nameOf(key: string): string {
  return parseKey(key)?.name ?? "";
}

export function readStoredKeys(db: TenantDb): Promise<Keyring["stored"]> {
  return db.run(storedKeys({}));
}

/** A key that only the database knows counts only if this host can sign with it, which its owner cannot arrange. */
export function keyringOf(
  platform: Platform,
  { orgId }: Tenant,
  remembered: LogKey[],
  stored: Keyring["stored"],
): Keyring {
  const secrets = readSigningSecrets(platform.settings.dataDir);
  const newest = (origin: string): NoteSigner => derive(secrets[0], origin);
  const signerFor = (key: string): NoteSigner | null => {
    const origin = nameOf(key);
    const ours = parseOrigin(origin)?.orgId === orgId ? secrets : [];
    return ours.map((secret) => derive(secret, origin)).find((signer) => signer.key === key) ?? null;
  };

  const isKnown = (row: LogKey): boolean => remembered.some(({ key }) => key === row.key);
  const later = stored.slice(stored.findLastIndex(isKnown) + 1).map(({ key, handover }) => ({ key, handover }));
  const claimed = later.at(-1);
  const stranger = claimed !== undefined && !signerFor(claimed.key);
  const believed = stranger ? remembered : [...remembered, ...later];
  const last = believed.at(-1) ?? { key: newest(originOf(orgId, 1)).key, handover: null };
  const { key } = last;
  const keys = [...believed.slice(0, -1), last];
  return { keys, key, origin: nameOf(key), signer: stranger ? null : signerFor(key), stored, newest };
}

/** Copies to the database the keys that it lacks, so that the log outlives the signer's memory. */
export async function storeKeys(db: TenantDb, keys: LogKey[], stored: Keyring["stored"]): Promise<void> {
  const missing = keys.filter(({ key }) => !stored.some((row) => row.key === key));
  const first = (stored.at(-1)?.number ?? 0) + 1;
  if (missing.length > 0) await db.insert(logKeys).values(missing.map((key, at) => ({ ...key, number: first + at })));
}

export function handoversOf(keys: LogKey[]): string[] {
  return keys.flatMap(({ handover }) => handover ?? []);
}

import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { RemitError } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { dataKeys, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import type { Binding } from "./binding.ts";
import type { Keys } from "./keys.ts";

export interface Vault {
  /** Gives a new organisation its data key. */
  createKey(db: TenantDb): Promise<void>;
  seal(db: TenantDb, binding: Binding, value: unknown): Promise<Buffer>;
  open<Value>(db: TenantDb, binding: Binding, sealed: Buffer): Promise<Value>;
  /** HMAC-SHA-256 under a key of the organisation's own, in hex. */
  digest(db: TenantDb, text: string): Promise<string>;
}

const FORMAT = 1;
const KEY_VERSION = 1;
const HEADER_BYTES = 5;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function encrypt(key: Buffer, context: object, plain: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(canonicalJson(context)));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

function decrypt(key: Buffer, context: object, sealed: Buffer): Buffer {
  try {
    const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(canonicalJson(context)))
      .setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    throw new RemitError("internal", "A sealed value does not open: it was changed, or moved from its place.");
  }
}

export function createVault({ root, rootId }: Keys): Vault {
  const unwrapped = new Map<string, Buffer>();

  async function keyOf(db: TenantDb, version: number, use: "seal" | "digest"): Promise<Buffer> {
    const name = `${db.orgId}/${version}/${use}`;
    const known = unwrapped.get(name);
    if (known) return known;
    const [row] = await db.select().from(dataKeys).where(eq(dataKeys.version, version));
    if (row?.rootKeyId !== rootId) {
      throw new RemitError("internal", "This organisation's secrets were sealed under another key. Restore root.key.");
    }
    const dataKey = decrypt(root, { org: db.orgId, purpose: "data_key", version }, row.wrapped);
    const key = Buffer.from(hkdfSync("sha256", dataKey, "", use, 32));
    unwrapped.set(name, key);
    return key;
  }

  return {
    async createKey(db) {
      const wrapped = encrypt(root, { org: db.orgId, purpose: "data_key", version: KEY_VERSION }, randomBytes(32));
      await db.insert(dataKeys).values({ version: KEY_VERSION, rootKeyId: rootId, wrapped });
    },
    async seal(db, binding, value) {
      const header = Buffer.alloc(HEADER_BYTES, FORMAT);
      header.writeUInt32BE(KEY_VERSION, 1);
      const key = await keyOf(db, KEY_VERSION, "seal");
      return Buffer.concat([header, encrypt(key, { ...binding, org: db.orgId }, Buffer.from(JSON.stringify(value)))]);
    },
    async open<Value>(db: TenantDb, binding: Binding, sealed: Buffer) {
      if (sealed[0] !== FORMAT) throw new RemitError("internal", "A sealed value has a format that is not known.");
      const key = await keyOf(db, sealed.readUInt32BE(1), "seal");
      return JSON.parse(decrypt(key, { ...binding, org: db.orgId }, sealed.subarray(HEADER_BYTES)).toString()) as Value;
    },
    digest: async (db, text) =>
      createHmac("sha256", await keyOf(db, KEY_VERSION, "digest"))
        .update(text)
        .digest("hex"),
  };
}

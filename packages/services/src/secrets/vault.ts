import { createHmac, hkdfSync } from "node:crypto";
import { RemitError } from "@remit/contracts";
import { dataKeys, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import type { Binding } from "./binding.ts";
import { decrypt, doesNotOpen, encrypt } from "./cipher.ts";
import { addDataKey, FIRST_VERSION, newestVersion } from "./data-keys.ts";
import { sealingIn, shareLock } from "./locks.ts";
import type { Roots } from "./roots.ts";

export interface Vault {
  /** Gives a new organisation its data key. */
  createKey(db: TenantDb): Promise<void>;
  /** `newest` spares a query, for a caller whose transaction knows the newest key's version. */
  seal(db: TenantDb, binding: Binding, value: unknown, newest?: number): Promise<Buffer>;
  open<Value>(db: TenantDb, binding: Binding, sealed: Buffer): Promise<Value>;
  /** HMAC-SHA-256 under a key of the organisation's own, in hex. */
  digest(db: TenantDb, text: string): Promise<string>;
}

type Derived = Record<"seal" | "digest", Buffer>;

const FORMAT = 1;
const HEADER_BYTES = 5;
/** What a rotation of the data key seals again. */
const CREDENTIALS: Binding["purpose"][] = ["connection", "sso", "trigger", "webhook"];

function derive(dataKey: Buffer): Derived {
  const keyFor = (use: keyof Derived): Buffer => Buffer.from(hkdfSync("sha256", dataKey, "", use, 32));
  return { seal: keyFor("seal"), digest: keyFor("digest") };
}

/** A data key stays unwrapped for `cacheSeconds`, so that is how long a sealed Vault takes to stop a running server. */
export function createVault(roots: Roots, cacheSeconds: number): Vault {
  const unwrapped = new Map<string, Promise<Derived>>();

  async function keysOf(db: TenantDb, version: number): Promise<Derived> {
    const name = `${db.orgId}/${version}`;
    const known = unwrapped.get(name);
    if (known) return known;
    const [row] = await db.select().from(dataKeys).where(eq(dataKeys.version, version));
    if (!row) throw doesNotOpen();
    // Whoever asked meanwhile shares one call to Vault. A failure is not kept.
    const begun = unwrapped.get(name);
    if (begun) return begun;
    const unwrapping = roots.unwrap({ org: db.orgId, version }, row).then(derive);
    const forget = (): void => void unwrapped.delete(name);
    unwrapped.set(name, unwrapping);
    unwrapping.then(() => (cacheSeconds > 0 ? setTimeout(forget, cacheSeconds * 1000).unref() : forget()), forget);
    return unwrapping;
  }

  return {
    createKey: (db) => addDataKey(db, roots, FIRST_VERSION),
    async seal(db, binding, value, newest) {
      if (CREDENTIALS.includes(binding.purpose)) await shareLock(db, sealingIn(db));
      const version = newest ?? (await newestVersion(db));
      const header = Buffer.alloc(HEADER_BYTES, FORMAT);
      header.writeUInt32BE(version, 1);
      const { seal } = await keysOf(db, version);
      return Buffer.concat([header, encrypt(seal, { ...binding, org: db.orgId }, Buffer.from(JSON.stringify(value)))]);
    },
    async open<Value>(db: TenantDb, binding: Binding, sealed: Buffer) {
      if (sealed[0] !== FORMAT || sealed.length < HEADER_BYTES) {
        throw new RemitError("internal", "A sealed value has a format that is not known.");
      }
      const { seal } = await keysOf(db, sealed.readInt32BE(1));
      return JSON.parse(
        decrypt(seal, { ...binding, org: db.orgId }, sealed.subarray(HEADER_BYTES)).toString(),
      ) as Value;
    },
    // Always the first key, since digests in the ledger and of idempotent requests are compared with later ones.
    digest: async (db, text) =>
      createHmac("sha256", (await keysOf(db, FIRST_VERSION)).digest)
        .update(text)
        .digest("hex"),
  };
}

import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { RemitError } from "@remit/contracts";
import { canonicalJson } from "@remit/core";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function doesNotOpen(): RemitError {
  return new RemitError("internal", "A sealed value does not open: it was changed, or moved from its place.");
}

export function encrypt(key: Buffer, context: object, plain: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(canonicalJson(context)));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

export function decrypt(key: Buffer, context: object, sealed: Buffer): Buffer {
  try {
    const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(canonicalJson(context)))
      .setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    throw doesNotOpen();
  }
}

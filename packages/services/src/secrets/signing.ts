import { randomBytes } from "node:crypto";

// Secrets as Standard Webhooks spells them.

export const SIGNING_SECRET_RULE = "must be whsec_ and then 24 to 64 random bytes in base64";

export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

export function isSigningSecret(secret: string): boolean {
  const bytes = Buffer.from(secret.slice("whsec_".length), "base64");
  return bytes.length >= 24 && bytes.length <= 64 && secret === `whsec_${bytes.toString("base64")}`;
}

import { randomBytes } from "node:crypto";

/** As Standard Webhooks spells one. */
export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

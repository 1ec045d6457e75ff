import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { TriggerSettings } from "@remit/contracts";
import { Webhook, WebhookVerificationError } from "standardwebhooks";

/** A request from outside, with its body as it was signed. */
export interface Delivery {
  headers: Headers;
  body: Buffer;
}

/** `signature` is the body's HMAC-SHA-256 in hex or base64, with or without `sha256=` before it. */
export function hasHmac(secret: string, body: Buffer, signature: string | null): boolean {
  const text = signature?.replace(/^sha256=/i, "") ?? "";
  const given = Buffer.from(text, /^[0-9a-f]{64}$/i.test(text) ? "hex" : "base64");
  const expected = createHmac("sha256", secret).update(body).digest();
  return given.length === expected.length && timingSafeEqual(given, expected);
}

function standardId(secret: string, { headers, body }: Delivery): string | null {
  // Svix, where the standard began, still sends these under its own name.
  const prefix = headers.has("webhook-id") ? "webhook" : "svix";
  const signed = Object.fromEntries(
    ["id", "timestamp", "signature"].map((part) => [`webhook-${part}`, headers.get(`${prefix}-${part}`) ?? ""]),
  );
  try {
    new Webhook(secret).verify(body, signed, { jsonParse: false });
    return signed["webhook-id"] ?? null;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return null;
    throw error;
  }
}

/** What names a delivery whose signature holds. Null if it does not. */
export function verifiedId(
  { signature, signature_header = "", id_header }: TriggerSettings,
  secret: string,
  delivery: Delivery,
): string | null {
  if (signature !== "hmac") return standardId(secret, delivery);
  const { headers, body } = delivery;
  if (!hasHmac(secret, body, headers.get(signature_header))) return null;
  return (id_header && headers.get(id_header)) || hash("sha256", body);
}

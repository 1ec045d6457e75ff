import { createHmac, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";

export function signed(secret: string, body: string | Buffer, id: string = randomUUID(), at = new Date()) {
  return {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(+at / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  };
}

export const hmac = (secret: string, body: string, encoding: "hex" | "base64" = "hex") =>
  createHmac("sha256", secret).update(body).digest(encoding);

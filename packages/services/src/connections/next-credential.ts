import { createPrivateKey } from "node:crypto";
import { type ConnectionDocument, RemitError } from "@remit/contracts";
import type { Credential } from "./credential.ts";

const SHORTEST_WEBHOOK_SECRET = 16;

const refusal = (message: string): RemitError => new RemitError("invalid_document", message);

/** In one spelling, however its file was saved. */
function appKey(name: string, given: string): string {
  try {
    const key = createPrivateKey(given.replaceAll("\\n", "\n").replace(/^[ \t]+|\r/gm, ""));
    if (key.asymmetricKeyType === "rsa") return key.export({ type: "pkcs8", format: "pem" }).toString().trim();
  } catch {
    // The refusal below says all that is safe to say.
  }
  throw refusal(`With \`app_id\`, the secret of ${name} must be the App's private key: all of its .pem file.`);
}

function checkedSecret({ name, type, auth, app_id }: ConnectionDocument, value: string, hasHeaders: boolean): string {
  if (value === "") {
    if (type === "mcp" ? auth !== "key" || hasHeaders : type === "registry") return value;
    throw refusal(`The new connection ${name} needs a secret.`);
  }
  if (app_id !== undefined) return appKey(name, value);
  if (!value.startsWith("-----BEGIN")) return value;
  throw refusal(`The secret of ${name} is a private key, which only a github connection with \`app_id\` takes.`);
}

function webhookSecret({ name, app_id, webhook_secret }: ConnectionDocument, kept?: string): Partial<Credential> {
  if (webhook_secret?.from_env)
    throw refusal("`from_env` is read by `remit apply`. Send the API `webhook_secret: {value}`.");
  const value = webhook_secret?.value ?? kept;
  if (app_id === undefined || value === undefined) return {};
  if (value.length >= SHORTEST_WEBHOOK_SECRET) return { webhook_secret: value };
  throw refusal(`The \`webhook_secret\` of ${name} needs at least ${SHORTEST_WEBHOOK_SECRET} random characters.`);
}

/** What is left out is kept, but never carried to a new address. */
export function nextCredential(document: ConnectionDocument, kept: Credential | undefined, moved: boolean): Credential {
  const { name, secret, auth, client_id } = document;
  if (secret?.from_env) throw refusal("`from_env` is read by `remit apply`. Send the API `secret: {value}`.");
  const takesNone = auth === "none" || (auth === "oauth" && !client_id);
  const old = takesNone ? "" : (kept?.secret ?? "");
  if (moved && old && !secret) throw refusal(`The address of ${name} has changed, so give its secret again.`);
  if (moved && !document.headers && Object.keys(kept?.headers ?? {}).length > 0) {
    throw refusal(`The address of ${name} has changed, so give its headers again, or \`headers: {}\`.`);
  }
  if (/^Bearer /i.test(secret?.value ?? "")) {
    throw refusal(`The secret of ${name} begins with "Bearer". Give the token alone, since Remit adds that word.`);
  }
  const headers = document.headers ?? kept?.headers ?? {};
  const value = checkedSecret(document, secret?.value ?? old, Object.keys(headers).length > 0);
  if (moved || !kept?.oauth) return { secret: value, headers, ...webhookSecret(document, kept?.webhook_secret) };
  return { secret: value, headers, oauth: { ...kept.oauth, ...(client_id && value && { client_secret: value }) } };
}

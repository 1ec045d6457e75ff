import { isSigningSecret, SIGNING_SECRET_RULE } from "@remit/core";
import { RemitError, type TriggerDocument } from "@remit/contracts";
import type { Access } from "../operation/transact.ts";
import { newSigningSecret } from "../secrets/signing.ts";
import type { TriggerRow } from "./rows.ts";

const SHORTEST = 16;

export function sealTriggerSecret({ db, platform }: Access, id: string, secret: string): Promise<Buffer> {
  return platform.vault.seal(db, { purpose: "trigger", row: id }, secret);
}

/** Empty if it has none. */
export async function openTriggerSecret({ db, platform }: Access, { id, sealed }: TriggerRow): Promise<string> {
  return sealed ? platform.vault.open<string>(db, { purpose: "trigger", row: id }, sealed) : "";
}

/** The signing secret that a webhook trigger will have: the given one, else the one that it had, else a new one. */
export function chooseSecret({ secret: given, signature }: TriggerDocument, before: string): string {
  if (given?.from_env) {
    throw new RemitError("invalid_document", "secret: from_env is read by `remit apply`. Here, give its value.");
  }
  const secret = given?.value ?? (before || newSigningSecret());
  if (signature === "hmac" ? secret.length >= SHORTEST : isSigningSecret(secret)) return secret;
  const rule = signature === "hmac" ? `must have at least ${SHORTEST} characters` : SIGNING_SECRET_RULE;
  const other = signature === "hmac" ? "" : " For a sender that signs with a plain HMAC, set `signature: hmac`.";
  throw new RemitError("invalid_document", `secret ${rule}. Leave it out of a new trigger to have one made.${other}`);
}

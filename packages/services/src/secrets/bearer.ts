import { hash, randomBytes } from "node:crypto";

/** A token carries the ids that say where to look it up, so no table is ever searched across tenants. */
const KINDS = {
  api: { prefix: "rmt_", ids: 1 },
  run: { prefix: "rmr_", ids: 2 },
  scim: { prefix: "rms_", ids: 1 },
  trigger: { prefix: "rmg_", ids: 1 },
  invitation: { prefix: "rmi_", ids: 1 },
} as const;
export type TokenKind = keyof typeof KINDS;
const ID_BYTES = 16;
const SECRET_BYTES = 32;

export function hashToken(token: string): string {
  return hash("sha256", token);
}

export function mintToken(kind: TokenKind, ...ids: string[]): { token: string; hash: string } {
  const bytes = Buffer.concat([Buffer.from(ids.join("").replaceAll("-", ""), "hex"), randomBytes(SECRET_BYTES)]);
  const token = KINDS[kind].prefix + bytes.toString("base64url");
  return { token, hash: hashToken(token) };
}

const UUID_V4 = /^(.{8})(.{4})(4.{3})([89ab].{3})(.{12})$/;

/** The ids that a token claims, or none if it is not of this kind. Nothing is proved until its hash is found. */
export function idsInToken(kind: TokenKind, token: string): string[] {
  const { prefix, ids } = KINDS[kind];
  const bytes = Buffer.from(token.slice(prefix.length), "base64url");
  if (!token.startsWith(prefix) || bytes.length !== ids * ID_BYTES + SECRET_BYTES) return [];
  const found = Array.from({ length: ids }, (_item, at) => bytes.toString("hex", at * ID_BYTES, (at + 1) * ID_BYTES));
  return found.every((id) => UUID_V4.test(id)) ? found.map((id) => id.replace(UUID_V4, "$1-$2-$3-$4-$5")) : [];
}

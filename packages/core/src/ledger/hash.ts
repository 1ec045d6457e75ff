import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { EventHeader } from "@remit/contracts";
import canonicalize from "canonicalize";

/** The `prev_hash` of a stream's first event. */
export const GENESIS_HASH = "0".repeat(64);

/** RFC 8785 JSON. */
export function canonicalJson(value: unknown): string {
  const json = canonicalize(value);
  if (json === undefined) throw new TypeError("The value has no JSON form.");
  return json;
}

export function hashJson(value: unknown): string {
  return bytesToHex(sha256(utf8ToBytes(canonicalJson(value))));
}

/** The salt keeps a short or guessable payload from being recovered from its hash after it is erased. */
export function saltedHash(salt: Uint8Array, canonical: string): string {
  return bytesToHex(sha256(concatBytes(salt, utf8ToBytes(canonical))));
}

export function eventHash({ v, org, stream, seq, at, type, actor, payload_hash, prev_hash }: EventHeader): string {
  return hashJson({ v, org, stream, seq, at, type, actor, payload_hash, prev_hash });
}

import { hexToBytes } from "@noble/hashes/utils.js";
import { ORG_PAYLOADS, RUN_PAYLOADS } from "@remit/contracts";
import type { z } from "zod";
import { canonicalJson, eventHash, hashJson, saltedHash } from "../ledger/hash.ts";
import { hashesFrom } from "../log/base64.ts";
import { isIncluded } from "../log/proofs.ts";
import { leafOf } from "../log/tree.ts";
import type { Anchor } from "./anchor.ts";
import { flawIn, inTrail } from "./flaw.ts";
import type { Proved } from "./format.ts";

const PAYLOADS = { ...RUN_PAYLOADS, ...ORG_PAYLOADS };

/** A forged value may have no canonical form at all. */
function hashOf(hash: () => string): string | null {
  try {
    return hash();
  } catch {
    return null;
  }
}

export function hashesTo(expected: string, value: unknown): boolean {
  return hashOf(() => hashJson(value)) === expected;
}

/** The salt's length is fixed, or its last bytes could pass for the payload's first. */
export function commitsTo(expected: string, salt: string, value: unknown): boolean {
  return /^[0-9a-f]{64}$/.test(salt) && hashOf(() => saltedHash(hexToBytes(salt), canonicalJson(value))) === expected;
}

export function isErased({ salt, payload }: Proved): boolean {
  return salt === null && payload === null;
}

/** `seq` is where the event stands, since its own may be what was changed. */
export function checkHeader(event: Proved, seq = event.seq): void {
  if (hashOf(() => eventHash(event)) === event.hash) return;
  throw flawIn({ ...event, seq }, "edited_event", "was edited: it does not match its hash");
}

export function checkPayload(event: Proved, mayBeErased: boolean): void {
  if (isErased(event)) {
    if (!mayBeErased) throw flawIn(event, "missing_payload", "has no payload, and no erasure on record explains that");
  } else if (!commitsTo(event.payload_hash, event.salt ?? "", event.payload)) {
    throw flawIn(event, "edited_payload", "has an edited payload: it does not match its hash");
  }
}

export function checkInclusion(event: Proved, { checkpoint }: Anchor): void {
  if (isIncluded(leafOf(event.hash), event.position - 1, checkpoint, hashesFrom(event.proof))) return;
  throw flawIn(event, "not_in_log", "is not in the signed log: it, or its proof, was rewritten");
}

/** An event of the organisation's stream, shown out of its place because it bears on what follows. */
export function checkAside(event: Proved, anchor: Anchor): void {
  inTrail(() => {
    checkHeader(event);
    if (event.stream !== anchor.orgId) throw flawIn(event, "foreign_event", "is of another stream");
    checkPayload(event, false);
    checkInclusion(event, anchor);
  });
}

export function payloadOf<Type extends keyof typeof PAYLOADS>(
  event: Proved,
  type: Type,
): z.infer<(typeof PAYLOADS)[Type]> {
  if (event.type === type && PAYLOADS[type].safeParse(event.payload).success) return event.payload as never;
  throw flawIn(event, "malformed", `does not have the payload of a ${type}`);
}

/** The member who acted, in person or with a token. */
export function memberOf({ id, on_behalf_of }: Proved["actor"]): string {
  return on_behalf_of ?? id;
}

import { hexToBytes } from "@noble/hashes/utils.js";
import type { LedgerEvent } from "@remit/contracts";
import { canonicalJson, eventHash, GENESIS_HASH, saltedHash } from "./hash.ts";

export interface ChainFault {
  seq: number;
  fault: "gap" | "other_stream" | "broken_link" | "wrong_hash" | "wrong_payload";
}

/** A forged event can hold what cannot be hashed at all. */
function hashesTo(expected: string, hash: () => string): boolean {
  try {
    return hash() === expected;
  } catch {
    return false;
  }
}

/** Checks one stream from its first event, and returns the first fault. */
export function verifyChain(events: Iterable<LedgerEvent>): ChainFault | null {
  let previous: LedgerEvent | undefined;
  for (const event of events) {
    const seq = (previous?.seq ?? 0) + 1;
    if (event.seq !== seq) return { seq, fault: "gap" };
    if (previous && (event.stream !== previous.stream || event.org !== previous.org)) {
      return { seq, fault: "other_stream" };
    }
    if (event.prev_hash !== (previous?.hash ?? GENESIS_HASH)) return { seq, fault: "broken_link" };
    if (!hashesTo(event.hash, () => eventHash(event))) return { seq, fault: "wrong_hash" };
    if (!hashesTo(event.payload_hash, () => saltedHash(hexToBytes(event.salt), canonicalJson(event.payload)))) {
      return { seq, fault: "wrong_payload" };
    }
    previous = event;
  }
  return null;
}

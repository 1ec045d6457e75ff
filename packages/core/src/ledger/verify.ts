import { hexToBytes } from "@noble/hashes/utils.js";
import { ERASABLE_IN_TRAIL, type ErasedEvent, type LedgerEvent, type OrgEvent } from "@remit/contracts";
import { canonicalJson, eventHash, GENESIS_HASH, saltedHash } from "./hash.ts";

export interface ChainFault {
  seq: number;
  fault: "gap" | "other_stream" | "broken_link" | "wrong_hash" | "wrong_payload" | "missing_payload";
}

/** A forged event can hold what cannot be hashed at all. */
function hashesTo(expected: string, hash: () => string): boolean {
  try {
    return hash() === expected;
  } catch {
    return false;
  }
}

type Event = LedgerEvent | ErasedEvent;
type Erasure = Extract<OrgEvent, { type: "run.erased" }>;

function holdsItsPayload({ payload_hash, salt, payload }: Event): boolean {
  return salt !== null && hashesTo(payload_hash, () => saltedHash(hexToBytes(salt), canonicalJson(payload)));
}

function isErasure(event: Event): event is Erasure {
  const ofTrail = event.type === "run.erased" && event.stream === event.org;
  return ofTrail && hashesTo(event.hash, () => eventHash(event)) && holdsItsPayload(event);
}

function accountsFor({ org, seq, payload }: Erasure, event: Event): boolean {
  if (event.org !== org) return false;
  if (event.stream === org)
    return event.seq < seq && ERASABLE_IN_TRAIL.includes(event.type) && payload.copies.includes(event.seq);
  return event.stream === payload.run_id && event.seq > 1 && event.seq <= payload.events;
}

/**
 * Checks one stream from its first event, and returns the first fault in its links and hashes or else the first payload
 * that is gone without a `run.erased` event. For an erased run, give the organisation's stream as `trail`.
 */
export function verifyChain(events: Iterable<Event>, trail: Iterable<Event> = []): ChainFault | null {
  const erasures = [...trail].filter(isErasure);
  const emptied: Event[] = [];
  let previous: Event | undefined;
  for (const event of events) {
    const seq = (previous?.seq ?? 0) + 1;
    if (event.seq !== seq) return { seq, fault: "gap" };
    if (previous && (event.stream !== previous.stream || event.org !== previous.org)) {
      return { seq, fault: "other_stream" };
    }
    if (event.prev_hash !== (previous?.hash ?? GENESIS_HASH)) return { seq, fault: "broken_link" };
    if (!hashesTo(event.hash, () => eventHash(event))) return { seq, fault: "wrong_hash" };
    if (event.salt === null && event.payload === null) emptied.push(event);
    else if (!holdsItsPayload(event)) return { seq, fault: "wrong_payload" };
    if (isErasure(event)) erasures.push(event);
    previous = event;
  }
  const missing = emptied.find((event) => !erasures.some((erasure) => accountsFor(erasure, event)));
  return missing ? { seq: missing.seq, fault: "missing_payload" } : null;
}

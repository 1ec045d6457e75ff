import { GENESIS_HASH } from "../ledger/hash.ts";
import type { Anchor } from "./anchor.ts";
import { checkHeader, checkInclusion, checkPayload } from "./event.ts";
import { Flaw, flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

/** Follows one stream from its first event. */
export class Chain {
  last: Pick<Proved, "seq" | "hash" | "type" | "at" | "position"> | null = null;
  readonly #anchor: Anchor;
  readonly #stream: string;

  constructor(anchor: Anchor, stream: string) {
    this.#anchor = anchor;
    this.#stream = stream;
  }

  get length(): number {
    return this.last?.seq ?? 0;
  }

  add(event: Proved, mayBeErased: boolean): void {
    const next = this.length + 1;
    checkHeader(event, next);
    if (event.stream !== this.#stream || event.org !== this.#anchor.orgId) {
      const message = `Where event ${next} belongs, there is event ${event.seq} of another stream, ${event.stream}.`;
      throw new Flaw("foreign_event", message, next);
    }
    if (event.seq > next)
      throw new Flaw("dropped_event", `Event ${next} is missing: ${event.seq} comes in its place.`, next);
    if (event.seq < next) throw flawIn(event, "reordered_events", `comes a second time, after event ${this.length}`);
    checkPayload(event, mayBeErased);
    checkInclusion(event, this.#anchor);
    if (event.prev_hash !== (this.last?.hash ?? GENESIS_HASH) || event.position <= (this.last?.position ?? 0)) {
      throw flawIn(event, "broken_link", "does not follow from the event before it");
    }
    this.last = event;
  }

  /** `expected` is how many events the exporter found in the log. */
  end(expected: number): void {
    const { length } = this;
    if (length > expected)
      throw new Flaw("changed_file", `The file announces ${expected} events, and has ${length}.`, length);
    if (length < expected || length === 0) throw cutOff(length);
  }
}

export function cutOff(length: number): Flaw {
  return new Flaw(
    "cut_off",
    `The tail is cut off: event ${length + 1} and all that follow it are missing.`,
    length + 1,
  );
}

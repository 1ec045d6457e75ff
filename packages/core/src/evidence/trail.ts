import { ERASABLE_IN_TRAIL } from "@remit/contracts";
import { Chain } from "./chain.ts";
import { checkAside, payloadOf } from "./event.ts";
import { Flaw } from "./flaw.ts";
import type { RecordOf } from "./format.ts";
import type { Checking, Section } from "./section.ts";

/** The organisation's own stream. An erased event comes just after the erasure that lists it. */
export function trailSection({ anchor, result }: Checking, { events }: RecordOf<"trail">): Section {
  const chain = new Chain(anchor, anchor.orgId);
  let erased: number[] = [];
  return {
    stream: anchor.orgId,
    take(record) {
      if (record.record === "artifact") throw new Flaw("malformed", "The trail has no artifacts.");
      if (record.record === "aside") {
        checkAside(record, anchor);
        erased = payloadOf(record, "run.erased").copies;
        return;
      }
      chain.add(record, erased.includes(record.seq) && ERASABLE_IN_TRAIL.includes(record.type));
      result.events++;
    },
    end: () => chain.end(events),
  };
}

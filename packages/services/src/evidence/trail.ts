import type { EvidenceRecord } from "@remit/core/evidence";
import { erasedCopies, events } from "@remit/db";
import { between } from "drizzle-orm";
import { countLogged, readErasures, readProved, type Source } from "./proved.ts";
import { BATCH } from "./run.ts";

/** The organisation's own stream, with the erasure that explains it before each event that has lost its payload. */
export async function* trailRecords(source: Source, orgId: string): AsyncGenerator<EvidenceRecord> {
  const count = await source.read((db) => countLogged(db, source, orgId));
  yield { record: "trail", events: count };
  for (let first = 1; first <= count; first += BATCH) {
    const last = Math.min(count, first + BATCH - 1);
    yield* await source.read(async (db) => {
      const batch = await readProved(db, source, orgId, between(events.seq, first, last));
      const copies = await db
        .select()
        .from(erasedCopies)
        .where(between(erasedCopies.seq, first, last));
      const erasures = await readErasures(
        db,
        source,
        copies.map(({ erasedBy }) => erasedBy),
      );
      return batch.flatMap((event): EvidenceRecord[] => {
        const by = copies.find(({ seq }) => seq === event.seq)?.erasedBy;
        const asides = erasures
          .filter(({ seq }) => seq === by)
          .map((erasure) => ({ record: "aside" as const, ...erasure }));
        return [...asides, { record: "event", ...event }];
      });
    });
  }
}

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { EventHeader, EvidenceScope, Id, Sha256, Timestamp } from "@remit/contracts";
import { z } from "zod";
import { canonicalJson } from "../ledger/hash.ts";

// The records of an evidence file, one to a line. docs/evidence-format.md describes them.

export const EVIDENCE_FORMAT = 1;

const Count = z.int().min(0);
const Hashes = z.array(z.string()).max(128);

const Proved = EventHeader.extend({
  hash: Sha256,
  salt: z.string().nullable(),
  payload: z.unknown(),
  position: z.int().min(1),
  proof: Hashes,
});
/** An event with its place in the log, and the proof of that. */
export type Proved = z.infer<typeof Proved>;

export const EvidenceRecord = z.discriminatedUnion("record", [
  z.strictObject({
    record: z.literal("evidence"),
    format: z.literal(EVIDENCE_FORMAT),
    organisation: z.strictObject({ id: Id, name: z.string() }),
    scope: EvidenceScope,
    exported_at: Timestamp,
    checkpoint: z.string(),
    handovers: z.array(z.string()).max(1000),
  }),
  z.strictObject({
    record: z.literal("tree"),
    start: Count,
    edge: Hashes,
    leaves: z.array(z.string()).max(100_000),
    consistency: z.strictObject({ from: Count, proof: Hashes }).nullable(),
  }),
  z.strictObject({
    record: z.literal("run"),
    id: Id,
    events: Count,
    finished: z.boolean(),
    spec: z.unknown(),
    task: z.strictObject({ salt: z.string(), text: z.unknown() }).nullable(),
    repository: z.string(),
    people: z.record(z.string(), z.string()),
  }),
  z.strictObject({ record: z.literal("trail"), events: Count }),
  z.strictObject({ record: z.literal("event"), ...Proved.shape }),
  z.strictObject({ record: z.literal("aside"), ...Proved.shape }),
  z.strictObject({ record: z.literal("artifact"), data: z.string() }),
  z.strictObject({ record: z.literal("end"), note: z.string() }),
]);
export type EvidenceRecord = z.infer<typeof EvidenceRecord>;
export type RecordOf<Kind extends EvidenceRecord["record"]> = Extract<EvidenceRecord, { record: Kind }>;

/** Takes every record before the last, and gives the text that the last one signs. */
export class Closing {
  readonly #hash = sha256.create();

  add(record: unknown): void {
    this.#hash.update(utf8ToBytes(`${canonicalJson(record)}\n`));
  }

  text(): string {
    return `remit evidence v${EVIDENCE_FORMAT}\n${bytesToHex(this.#hash.digest())}\n`;
  }
}

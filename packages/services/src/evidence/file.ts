import { setImmediate as giveWay } from "node:timers/promises";
import type { EvidenceScope } from "@remit/contracts";
import { Closing, EVIDENCE_FORMAT, type EvidenceRecord, type RecordOf } from "@remit/core/evidence";
import { consistencyPath, signNote, toBase64 } from "@remit/core/log";
import type { Tenant, TenantDb } from "@remit/db";
import { handoversOf } from "../log/keys.ts";
import type { signAll } from "../log/sign.ts";
import { readEdge, readHashes } from "../log/tree.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { runsIn } from "./choose.ts";
import { type RunSource, runRecords } from "./run.ts";
import { trailRecords } from "./trail.ts";

/** With this many of the last leaves, a verifier can link any recent checkpoint to the file's. */
const RECENT_LEAVES = 10_000;
/** Making and checking lines holds the thread, which the signer and every request need many times over. */
const SLICE_MS = 2;

export interface Export {
  tenant: Tenant;
  scope: EvidenceScope;
  head: Awaited<ReturnType<typeof signAll>>;
  /** The size of a checkpoint that the file should link to, however old. */
  witnessSize?: number | undefined;
  /** For a check on the server, which has no checkpoint of its own to link. */
  internal?: { withQuarantined: boolean };
  /** Called before each read, and throws once the reader may not go on. */
  guard?(this: void): Promise<void>;
}

async function treeRecord(
  db: TenantDb,
  { head: { size }, witnessSize: from, internal }: Export,
): Promise<RecordOf<"tree">> {
  const start = internal ? size : Math.max(0, size - RECENT_LEAVES);
  const leaves = Array.from({ length: size - start }, (_, at) => ({ start: start + at, end: start + at + 1 }));
  const proof = from && from <= size ? await readHashes(db, consistencyPath(from, size)) : null;
  return {
    record: "tree",
    start,
    edge: (await readEdge(db, start)).map(toBase64),
    leaves: (await readHashes(db, leaves)).map(toBase64),
    consistency: from && proof ? { from, proof: proof.map(toBase64) } : null,
  };
}

async function* records({ database, blobs }: Platform, request: Export): AsyncGenerator<EvidenceRecord> {
  const { tenant, scope, head, guard, internal } = request;
  const source: RunSource = {
    tenant,
    blobs,
    size: head.size,
    startedAt: new Date(),
    withQuarantined: internal?.withQuarantined ?? false,
    async read(work) {
      await guard?.();
      return database.withTenant(tenant, work);
    },
  };
  const { id, name } = await source.read(organisationRow);
  yield {
    record: "evidence",
    format: EVIDENCE_FORMAT,
    organisation: { id, name },
    scope,
    exported_at: source.startedAt.toISOString(),
    checkpoint: head.note,
    handovers: handoversOf(head.keys),
  };
  yield await source.read((db) => treeRecord(db, request));
  for await (const runId of runsIn(source, scope)) yield* runRecords(source, runId);
  if (scope.of === "organisation") yield* trailRecords(source, id);
}

/** The lines of an evidence file, without their line breaks. */
export async function* evidenceLines(platform: Platform, request: Export): AsyncGenerator<string> {
  const closing = new Closing();
  let slice = performance.now();
  for await (const record of records(platform, request)) {
    if (performance.now() - slice > SLICE_MS) slice = await giveWay().then(() => performance.now());
    const line = JSON.stringify(record);
    try {
      closing.add(record);
    } catch {
      // Only a forged value has no canonical form, and the verifier will say whose it is.
      closing.add(line);
    }
    yield line;
  }
  yield JSON.stringify({ record: "end", note: signNote(closing.text(), request.head.signer) });
}

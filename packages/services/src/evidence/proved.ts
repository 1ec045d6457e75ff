import { RemitError } from "@remit/contracts";
import type { Proved } from "@remit/core/evidence";
import { inclusionPath, toBase64 } from "@remit/core/log";
import { eventPayloads, events, logLeaves, type TenantDb } from "@remit/db";
import { and, eq, inArray, lte, max, type SQL } from "drizzle-orm";
import { EVENT_ROW, PAYLOAD_OF_EVENT, toEvent } from "../ledger/read.ts";
import { EVENT_OF_LEAF } from "../log/leaves.ts";
import { readNodes } from "../log/tree.ts";

// An export hides no damage and stops at none. It passes on what is stored, and the verifier names the fault.

/** Where an export reads from. */
export interface Source {
  /** Of the checkpoint. */
  size: number;
  /** One short transaction. None waits for whoever reads the export. */
  read<Result>(this: void, work: (db: TenantDb) => Promise<Result>): Promise<Result>;
}

/** An event with no proof came after the checkpoint, or is not in the log. */
export const isProved = ({ position }: Proved, { size }: Source): boolean => position <= size;

export function parseStored(canonical: string): unknown {
  try {
    return JSON.parse(canonical);
  } catch {
    return canonical;
  }
}

export async function readProved(
  db: TenantDb,
  { size }: Source,
  stream: string,
  which: SQL | undefined,
): Promise<Proved[]> {
  const rows = await db
    .select({ position: logLeaves.position, ...EVENT_ROW })
    .from(events)
    .leftJoin(logLeaves, and(EVENT_OF_LEAF, lte(logLeaves.position, size)))
    .leftJoin(eventPayloads, PAYLOAD_OF_EVENT)
    .where(and(eq(events.stream, stream), which))
    .orderBy(events.seq);
  const paths = rows.map(({ position }) => (position && position > 0 ? inclusionPath(position - 1, size) : []));
  const hashOf = await readNodes(db, paths.flat());
  return rows.map(({ position, canonical, ...row }, at) => ({
    ...toEvent({ ...row, canonical: null }),
    payload: canonical === null ? null : parseStored(canonical),
    position: position ?? size + 1,
    proof: (paths[at] ?? []).map((node) => toBase64(hashOf(node))),
  }));
}

/** How many of a stream's events the checkpoint covers. */
export async function countLogged(db: TenantDb, { size }: Source, stream: string): Promise<number> {
  const [row] = await db
    .select({ seq: max(logLeaves.seq) })
    .from(logLeaves)
    .where(and(eq(logLeaves.stream, stream), lte(logLeaves.position, size)));
  return row?.seq ?? 0;
}

/** The erasures among these events of the trail. One that the checkpoint lacks would make the file look tampered with. */
export async function readErasures(db: TenantDb, source: Source, seqs: number[]): Promise<Proved[]> {
  if (seqs.length === 0) return [];
  const erasures = await readProved(
    db,
    source,
    db.orgId,
    and(inArray(events.seq, seqs), eq(events.type, "run.erased")),
  );
  if (erasures.every((erasure) => isProved(erasure, source))) return erasures;
  throw new RemitError("erased", "A run was erased while its evidence was being read. Try again.");
}

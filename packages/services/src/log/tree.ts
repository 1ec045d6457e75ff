import { HASH_BYTES, joinSubtrees, type Range, subtreesOf } from "@remit/core/log";
import { logLeaves, prepare, type TenantDb } from "@remit/db";
import { max, sql } from "drizzle-orm";

/** Stands in for a hash that is gone from the database. No proof with it holds. */
const MISSING = new Uint8Array(HASH_BYTES);

const leavesAt = prepare<{ positions: number[] }>()((db, slot) =>
  db
    .select({ position: logLeaves.position, hashes: logLeaves.hashes })
    .from(logLeaves)
    .where(sql`${logLeaves.position} = any(${slot("positions")}::bigint[])`),
);
const lastLeaf = prepare()((db) => db.select({ position: max(logLeaves.position) }).from(logLeaves));

/** Reads what is needed to give the hash of each of these nodes, in one query by primary key. */
export async function readNodes(db: TenantDb, nodes: Range[]): Promise<(node: Range) => Uint8Array> {
  const positions = new Set(nodes.flatMap((node) => subtreesOf(node).map(({ end }) => end)));
  const rows = positions.size > 0 ? await db.run(leavesAt({ positions: [...positions] })) : [];
  const stored = new Map(rows.map(({ position, hashes }) => [position, hashes]));
  const subtree = ({ start, end }: Range): Uint8Array => {
    const offset = Math.round(Math.log2(end - start)) * HASH_BYTES;
    const hash = stored.get(end)?.subarray(offset, offset + HASH_BYTES);
    return hash?.length === HASH_BYTES ? hash : MISSING;
  };
  const joined = new Map<string, Uint8Array>();
  return (node) => {
    const name = `${node.start}-${node.end}`;
    const hash = joined.get(name) ?? joinSubtrees(subtreesOf(node).map(subtree));
    joined.set(name, hash);
    return hash;
  };
}

export async function readHashes(db: TenantDb, nodes: Range[]): Promise<Uint8Array[]> {
  return nodes.map(await readNodes(db, nodes));
}

export function readEdge(db: TenantDb, size: number): Promise<Uint8Array[]> {
  return readHashes(db, subtreesOf({ start: 0, end: size }));
}

export async function countLeaves(db: TenantDb): Promise<number> {
  return (await db.run(lastLeaf({})))[0]?.position ?? 0;
}

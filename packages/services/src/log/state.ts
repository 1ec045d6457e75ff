import {
  type Checkpoint,
  checkpointText,
  consistencyPath,
  GrowingTree,
  isConsistent,
  parseCheckpoint,
  signerOf,
  signNote,
} from "@remit/core/log";
import { checkpoints, logStates, prepare, type TenantDb } from "@remit/db";
import { desc, sql } from "drizzle-orm";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";
import { type Keyring, keyringOf, readStoredKeys } from "./keys.ts";
import { type Memory, recall } from "./memory.ts";
import { countLeaves, readEdge, readHashes } from "./tree.ts";

export type CheckpointRow = typeof checkpoints.$inferSelect;

/** An organisation's log as the signer finds it. */
export interface LogState {
  memory: Memory;
  keyring: Keyring;
  tree: GrowingTree;
  /** The database's newest checkpoint, which proves nothing by being there. */
  row: CheckpointRow | undefined;
  /** Why it last refused to sign. Undefined for a log that has never been signed. */
  refusal: string | null | undefined;
  /** The checkpoints of this log that the signer is known to have made: the one it remembers, and the database's. */
  signed: (Checkpoint & { text: string })[];
}

const refusalNow = prepare()((db) => db.select({ refusal: logStates.refusal }).from(logStates));
const newestCheckpoint = prepare()((db) => db.select().from(checkpoints).orderBy(desc(checkpoints.number)).limit(1));

export async function latestCheckpoint(db: TenantDb): Promise<CheckpointRow | undefined> {
  return (await db.run(newestCheckpoint({})))[0];
}

/** Null unless one of these keys signed it, for the log that is in use. */
export async function ownCheckpoint(
  text: string | null | undefined,
  { keys, origin, signer }: Keyring,
): Promise<LogState["signed"][number] | null> {
  const checkpoint = parseCheckpoint(text ?? "");
  if (!text || checkpoint?.origin !== origin) return null;
  // Ed25519 is deterministic, and signing again costs a tenth of what verifying does.
  if (signer && signNote(checkpointText(origin, checkpoint), signer) === text) return { ...checkpoint, text };
  const newestFirst = keys.map(({ key }) => key).reverse();
  return (await signerOf(checkpoint, newestFirst)) ? { ...checkpoint, text } : null;
}

/** Holds the log until the transaction ends. Writers of events never wait for it. */
export async function lockLog({ platform, db }: Work): Promise<LogState> {
  // They leave together and are run in order, so each reads under the lock.
  const [, stored, size, row, [state]] = await Promise.all([
    takeTurn(db, "log"),
    readStoredKeys(db),
    countLeaves(db),
    latestCheckpoint(db),
    db.run(refusalNow({})),
  ]);
  const memory = await recall(platform, db);
  const keyring = keyringOf(platform, db, memory.keys, stored);
  const tree = new GrowingTree(size, await readEdge(db, size));
  const notes = [...new Set([memory.checkpoint, row?.note])];
  const signed = await Promise.all(notes.map((note) => ownCheckpoint(note, keyring)));
  return {
    memory,
    keyring,
    tree,
    row,
    refusal: state?.refusal,
    signed: signed.filter((checkpoint) => checkpoint !== null),
  };
}

/** Why the stored tree must not be signed, if it must not. */
export async function objectionTo(db: TenantDb, { tree, signed }: LogState): Promise<string | null> {
  for (const last of signed) {
    if (tree.size < last.size) {
      return `The database has ${tree.size} of the ${last.size} events that were signed. It was restored from a backup, or cut.`;
    }
    if (!isConsistent(last, tree, await readHashes(db, consistencyPath(last.size, tree.size)))) {
      return `The tree in the database does not extend the ${last.size} events that were signed. History was rewritten.`;
    }
  }
  return null;
}

export async function makeSelfCheckDue(db: TenantDb): Promise<void> {
  await db
    .insert(logStates)
    .values({})
    .onConflictDoUpdate({ target: logStates.orgId, set: { checkDueAt: sql`now()` } });
}

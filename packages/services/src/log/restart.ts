import { RemitError } from "@remit/contracts";
import {
  GrowingTree,
  handoverText,
  leafOf,
  originOf,
  parseCheckpoint,
  parseOrigin,
  sameHash,
  signNote,
} from "@remit/core/log";
import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { rewindDigest } from "../digest/forget.ts";
import { transact, type Work } from "../operation/transact.ts";
import { operatorOf } from "../organisations/operator.ts";
import type { Platform } from "../platform/platform.ts";
import { nameOf, storeKeys } from "./keys.ts";
import { readLeaves } from "./leaves.ts";
import { remember } from "./memory.ts";
import { signAll } from "./sign.ts";
import { lockLog, makeSelfCheckDue, ownCheckpoint } from "./state.ts";

const BATCH = 10_000;
const MOST_GENERATIONS = 1_000_000;

export interface Restart {
  slug: string;
  reason: string;
  /** A checkpoint that someone kept, for when the signer's memory was restored too. */
  lastCheckpoint?: string | undefined;
}

export interface RestartedLog {
  key: string;
  /** Whether the old key signed the handover. If not, auditors must be given the new key. */
  handed_over: boolean;
  /** The size of the last checkpoint of the old log. */
  last_size: number | null;
  kept: number;
  size: number;
}

/** How many leaves, from the first, still match their events and each other. */
async function soundLeaves(db: TenantDb): Promise<number> {
  const tree = new GrowingTree();
  for (;;) {
    const leaves = await readLeaves(db, tree.size, tree.size + BATCH);
    for (const { position, hash, hashes } of leaves) {
      const { size } = tree;
      if (position !== size + 1 || hash === null || !sameHash(Buffer.concat(tree.add(leafOf(hash))), hashes))
        return size;
    }
    if (leaves.length < BATCH) return tree.size;
  }
}

async function restart(work: Work, given: string | undefined): Promise<Omit<RestartedLog, "size">> {
  const { platform, db, audit } = work;
  const { keyring, signed, row } = await lockLog(work);
  const { signer: old, stored, newest } = keyring;
  const offered = await ownCheckpoint(given, keyring);
  if (given !== undefined && !offered) {
    throw new RemitError(
      "invalid_input",
      `The checkpoint given was not signed by this install for the log ${keyring.origin}.`,
    );
  }
  // With the key and the memory both lost, the database's word is all that there is.
  const unproved = row && parseCheckpoint(row.note);
  const [last = unproved && { ...unproved, text: row.note }] = [...signed, ...(offered ? [offered] : [])].sort(
    (a, b) => b.size - a.size,
  );

  const generations = [...keyring.keys, ...stored].map(({ key }) => parseOrigin(nameOf(key))?.generation ?? 1);
  const next = newest(originOf(db.orgId, Math.max(...generations.filter((number) => number < MOST_GENERATIONS)) + 1));
  const handover = signNote(handoverText(keyring.key, next.key, last ?? null), ...(old ? [old] : []), next);
  const keys = [...keyring.keys, { key: next.key, handover }];
  await storeKeys(db, keys, stored);
  const kept = await soundLeaves(db);
  await rewindDigest(db, kept);
  await db.execute(sql`select cut_log(${kept})`);
  await makeSelfCheckDue(db);
  audit({ type: "log.restarted", payload: { key: next.key, last_checkpoint: last?.text ?? null, kept } });
  await work.flush({ id: db.orgId });
  await remember(platform, db, { keys, checkpoint: null });
  return { key: next.key, handed_over: old !== null, last_size: last?.size ?? null, kept };
}

/** For the operator, on the host. The new log has a new name, so that no watcher can mistake it for the old one. */
export async function restartLog(platform: Platform, { slug, reason, lastCheckpoint }: Restart): Promise<RestartedLog> {
  const operator = await operatorOf(platform, slug);
  const restarted = await transact(platform, { ...operator, reason }, (work) => restart(work, lastCheckpoint));
  return { ...restarted, size: (await signAll(platform, operator.tenant)).size };
}

import { RemitError } from "@remit/contracts";
import { checkpointText, type NoteSigner, signNote } from "@remit/core/log";
import { checkpoints, inserting, logStates, type Tenant } from "@remit/db";
import { openIncident } from "../incidents/open.ts";
import { systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { announceCheckpoint } from "../webhooks/checkpoint.ts";
import { storeKeys } from "./keys.ts";
import { addLeaves } from "./leaves.ts";
import { type LogKey, remember } from "./memory.ts";
import { lockLog, type LogState, makeSelfCheckDue, objectionTo } from "./state.ts";

/** A checkpoint that the signer stands by. */
export interface Head {
  size: number;
  note: string;
  signer: NoteSigner;
}

export type Signing = { keys: LogKey[]; key: string } & (
  | { refusal: string; head?: undefined }
  | { refusal: null; head: Head; /** Whether events are still waiting for a leaf. */ more: boolean }
);

const insertCheckpoint = inserting(checkpoints);

async function setRefusal(work: Work, state: LogState, refusal: string | null): Promise<void> {
  const { platform, db, audit } = work;
  if (state.refusal === refusal) return;
  await db.insert(logStates).values({ refusal }).onConflictDoUpdate({ target: logStates.orgId, set: { refusal } });
  // The last check may have failed only for the refusal, and must not go on alarming watchers.
  if (refusal === null) return makeSelfCheckDue(db);
  platform.log.error({ org: db.orgId, reason: refusal }, "the signer refuses to sign this organisation's log");
  audit({ type: "log.signing_refused", payload: { reason: refusal } });
  await openIncident(work, { detector: "ledger_check", detail: "The signer refuses to sign the log." });
}

async function sign(work: Work, state: LogState, signer: NoteSigner): Promise<Head> {
  const [{ platform, db }, { memory, keyring, tree, row }] = [work, state];
  const { keys, origin, stored } = keyring;
  const { size } = tree;
  // Ed25519 is deterministic, so an unchanged tree gives the same note again.
  const note = signNote(checkpointText(origin, tree), signer);
  await setRefusal(work, state, null);
  await storeKeys(db, keys, stored);
  if (size === 0) return { size, note, signer };
  if (row?.note !== note) {
    db.later(insertCheckpoint({ number: (row?.number ?? 0) + 1, size, note }));
    await announceCheckpoint(work, { size, note });
  }
  // Before the commit, so that no checkpoint is ever seen that the signer could forget.
  if (memory.checkpoint !== note) await remember(platform, db, { keys, checkpoint: note });
  return { size, note, signer };
}

/** Runs `next` in a transaction that holds the log, unless the signer objects to what it finds there. */
function ifSound<Result>(
  platform: Platform,
  tenant: Tenant,
  next: (work: Work, state: LogState, signer: NoteSigner) => Promise<Result>,
): Promise<Result | Signing> {
  return transact(platform, { tenant, actor: systemActor("worker") }, async (work) => {
    const state = await lockLog(work);
    const { keys, key, signer } = state.keyring;
    const objection = await objectionTo(work.db, state);
    if (signer && objection === null) return next(work, state, signer);
    const refusal =
      objection ?? "The secret of the log's key is not in the data folder. It was lost, or the key was replaced.";
    await setRefusal(work, state, refusal);
    return { keys, key, refusal };
  });
}

/** Takes one batch of new events into the tree, and signs it unless it fails to extend what was signed before. */
export async function extendLog(platform: Platform, tenant: Tenant): Promise<Signing> {
  let more = false;
  const signTree = async (work: Work, state: LogState, signer: NoteSigner): Promise<Signing> => {
    const { keys, key } = state.keyring;
    return { keys, key, refusal: null, head: await sign(work, state, signer), more };
  };
  const settled = await ifSound(platform, tenant, async (work, state, signer) => {
    const { size } = state.tree;
    more = await addLeaves(work.db, state.tree);
    // New leaves are committed before they are signed, or a crash could give signed events other places.
    return state.tree.size > size ? null : signTree(work, state, signer);
  });
  return settled ?? ifSound(platform, tenant, signTree);
}

export function logStopped(refusal: string): RemitError {
  const next = "The operator must put it back or, after a deliberate restore, run `remit admin restart-log`.";
  return new RemitError("log_stopped", `The log is not being signed. ${refusal} ${next}`);
}

/** A checkpoint that covers every event written so far. */
export async function signAll(platform: Platform, tenant: Tenant): Promise<Head & { keys: LogKey[] }> {
  for (;;) {
    const signing = await extendLog(platform, tenant);
    if (signing.refusal !== null) throw logStopped(signing.refusal);
    if (!signing.more) return { ...signing.head, keys: signing.keys };
  }
}

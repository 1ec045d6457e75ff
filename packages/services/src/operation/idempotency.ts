import { RemitError } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { idempotencyKeys, runs } from "@remit/db";
import { and, eq, inArray, lt, not, type SQL, sql } from "drizzle-orm";
import type { Binding } from "../secrets/binding.ts";
import type { Context } from "./define.ts";
import { takeTurn } from "./locks.ts";
import type { Work } from "./transact.ts";

const EXPIRED = lt(idempotencyKeys.createdAt, sql`now() - interval '24 hours'`);

function bindingOf(memberId: string, key: string): Binding {
  return { purpose: "idempotency", row: `${memberId}/${key}` };
}

function keyed(memberId: string, key: string): SQL | undefined {
  return and(eq(idempotencyKeys.memberId, memberId), eq(idempotencyKeys.key, key));
}

export function requireKey(key: string): void {
  if (/^[\x20-\x7e]{1,255}$/.test(key)) return;
  throw new RemitError("invalid_input", "Idempotency-Key must be 1 to 255 ASCII characters.");
}

export function keyMismatch(): RemitError {
  return new RemitError("idempotency_mismatch", "This Idempotency-Key was used for another request. Send a new one.");
}

/** For 24 hours, answers a member's repeated key with the first reply, and does not run `handle` again. */
export async function once(
  { db, caller, platform: { vault } }: Context,
  key: string,
  request: object,
  handle: () => Promise<unknown>,
): Promise<unknown> {
  requireKey(key);
  const memberId = caller.member.id;
  const binding = bindingOf(memberId, key);
  // A token must not be able to read a reply that was given to its owner's session.
  const requestDigest = await vault.digest(db, canonicalJson([caller.actor.kind, request]));
  await takeTurn(db, binding.row);

  const [earlier] = await db
    .select()
    .from(idempotencyKeys)
    .where(and(keyed(memberId, key), not(EXPIRED)));
  if (earlier && earlier.requestDigest !== requestDigest) throw keyMismatch();
  if (earlier?.sealedReply.length === 0) {
    throw new RemitError("erased", "This Idempotency-Key started a run that has since been erased. Send a new one.");
  }
  if (earlier) return vault.open(db, binding, earlier.sealedReply);

  const reply = await handle();
  const sealedReply = await vault.seal(db, binding, reply);
  // Not before `handle`, which may wait for an erasure that is deleting the same rows.
  await db.delete(idempotencyKeys).where(EXPIRED);
  await db.insert(idempotencyKeys).values({ memberId, key, requestDigest, sealedReply });
  return reply;
}

/** Empties the replies that gave these runs. Their keys stay, so that a repeated request starts no second run. */
export async function forgetReplies({ db, platform: { vault } }: Work, runIds: string[]): Promise<void> {
  await db.delete(idempotencyKeys).where(EXPIRED);
  // A run and its reply are written in one transaction, and so have the same time.
  const together = and(eq(runs.createdAt, idempotencyKeys.createdAt), eq(runs.startedBy, idempotencyKeys.memberId));
  const rows = await db
    .select({ row: idempotencyKeys, runId: runs.id })
    .from(idempotencyKeys)
    .innerJoin(runs, together)
    .where(inArray(runs.id, runIds));
  for (const { row, runId } of rows.filter((one) => one.row.sealedReply.length > 0)) {
    const reply = await vault.open<{ id?: string }>(db, bindingOf(row.memberId, row.key), row.sealedReply);
    if (reply.id !== runId) continue;
    await db.delete(idempotencyKeys).where(keyed(row.memberId, row.key));
    await db.insert(idempotencyKeys).values({ ...row, sealedReply: Buffer.alloc(0) });
  }
}

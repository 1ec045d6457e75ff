import { RemitError } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { idempotencyKeys } from "@remit/db";
import { and, eq, lt, sql } from "drizzle-orm";
import type { Context } from "./define.ts";
import { takeTurn } from "./locks.ts";

/** For 24 hours, answers a member's repeated key with the first reply, and does not run `handle` again. */
export async function once(
  { db, caller, platform: { vault } }: Context,
  key: string,
  request: object,
  handle: () => Promise<unknown>,
): Promise<unknown> {
  if (!/^[\x20-\x7e]{1,255}$/.test(key)) {
    throw new RemitError("invalid_input", "Idempotency-Key must be 1 to 255 ASCII characters.");
  }
  const memberId = caller.member.id;
  const binding = { purpose: "idempotency", row: `${memberId}/${key}` } as const;
  // A token must not be able to read a reply that was given to its owner's session.
  const requestDigest = await vault.digest(db, canonicalJson([caller.actor.kind, request]));
  await takeTurn(db, binding.row);
  await db.delete(idempotencyKeys).where(lt(idempotencyKeys.createdAt, sql`now() - interval '24 hours'`));

  const [earlier] = await db
    .select()
    .from(idempotencyKeys)
    .where(and(eq(idempotencyKeys.memberId, memberId), eq(idempotencyKeys.key, key)));
  if (earlier && earlier.requestDigest !== requestDigest) {
    throw new RemitError("idempotency_mismatch", "This Idempotency-Key was used for another request. Send a new one.");
  }
  if (earlier) return vault.open(db, binding, earlier.sealedReply);

  const reply = await handle();
  const sealedReply = await vault.seal(db, binding, reply);
  await db.insert(idempotencyKeys).values({ memberId, key, requestDigest, sealedReply });
  return reply;
}

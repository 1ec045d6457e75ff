import { isDeepStrictEqual } from "node:util";
import { RemitError } from "@remit/contracts";
import { members, roleGrants, type TenantDb } from "@remit/db";
import { and, eq, isNull, ne } from "drizzle-orm";
import type { Context } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { memberWithId } from "./read.ts";

/** Members, roles and grants change one transaction at a time, so that two owners cannot both leave. */
export function lockAccess(db: TenantDb): Promise<void> {
  return takeTurn(db, "access");
}

async function hold(db: TenantDb, memberId: string, otherwise: string): Promise<void> {
  const still = and(eq(members.id, memberId), eq(members.active, true));
  const rows = await db.select({ id: members.id }).from(members).where(still).for("share");
  if (rows.length === 0) throw new RemitError("forbidden", otherwise);
}

/**
 * For what a removal must undo: a run, a vote, a token. A removal under way ends first and this fails, or it waits for
 * this and then finds the work. Call it before locking a run.
 */
export function holdMembership({ db, caller }: Context): Promise<void> {
  return hold(db, caller.member.id, "You have been removed from this organisation.");
}

export function holdOwner({ db, caller }: Context): Promise<void> {
  return hold(
    db,
    caller.ownerId,
    "Whoever would own this has been removed. If this is a service token, reassign it first.",
  );
}

export function holdMaker({ db, caller }: Context): Promise<void> {
  return hold(
    db,
    caller.personId,
    "A service token votes as the person who made it, and they have been removed. Make a new one.",
  );
}

/** The caller's roles were read before the lock, and must not outlast a change that was waiting for it. */
export async function lockAccessAs(context: Context): Promise<void> {
  const { db, caller } = context;
  await lockAccess(db);
  await holdMembership(context);
  if (!isDeepStrictEqual((await memberWithId(db, caller.member.id)).grants, caller.member.grants)) {
    throw new RemitError("forbidden", "Your roles changed while this request waited. Try again.");
  }
}

/** Refuses to go on if this owner is the last. */
export async function keepAnOwner(db: TenantDb, leavingId: string): Promise<void> {
  const others = await db
    .select({ id: members.id })
    .from(roleGrants)
    .innerJoin(members, eq(members.id, roleGrants.memberId))
    .where(
      and(eq(roleGrants.role, "owner"), isNull(roleGrants.teamId), eq(members.active, true), ne(members.id, leavingId)),
    )
    .limit(1);
  if (others.length === 0)
    throw new RemitError("conflict", "The last owner cannot go. Make someone else an owner first.");
}

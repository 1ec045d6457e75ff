import { RemitError, type Removal, routes } from "@remit/contracts";
import { invitations, members, roleGrants, runs, tokens } from "@remit/db";
import { and, eq, isNull, or } from "drizzle-orm";
import { only, requirePerson } from "../access/scope.ts";
import { voidVotesOf } from "../approvals/void.ts";
import { revokeOwnConnections } from "../connections/revoke.ts";
import { withdrawInvitations } from "../invitations/withdraw.ts";
import { defineOperation } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";
import { identityOf } from "../platform/platform.ts";
import { withdrawPublicationsOf } from "../publishing/leaver.ts";
import { cancel } from "../runs/cancel.ts";
import { lockRun } from "../runs/rows.ts";
import { unrevoked } from "../tokens/list.ts";
import { revokeAll } from "../tokens/revoke.ts";
import { pauseTriggersOf } from "../triggers/leaver.ts";
import { pauseWebhooksOf } from "../webhooks/owner.ts";
import { restoreToOrganisation } from "./add.ts";
import { authoriseOver } from "./grants.ts";
import { keepAnOwner, lockAccessAs } from "./locks.ts";
import { ownedBy } from "./owned.ts";
import { isOwner, memberWithId, personWithId } from "./read.ts";

async function undoRuns(work: Work, memberId: string): Promise<{ cancelled_runs: number; voided_votes: number }> {
  const { db } = work;
  const own = await db
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.startedBy, memberId), isNull(runs.finishedAt)));
  const voided_votes = await voidVotesOf(work, memberId);
  let cancelled_runs = 0;
  for (const { id } of own) {
    const run = await lockRun(db, id);
    if (run.finishedAt || run.stop) continue;
    await cancel(work, run, "The run was cancelled, because the person who started it was removed.");
    cancelled_runs++;
  }
  return { cancelled_runs, voided_votes };
}

/** Take `lockAccess` first. Their record stays, since the ledger names them. */
export async function removeFromOrganisation(work: Work, memberId: string): Promise<Omit<Removal, "owned">> {
  const { db, audit } = work;
  const before = await memberWithId(db, memberId);
  const counts = { revoked_tokens: 0, cancelled_runs: 0, voided_votes: 0 };
  if (before.active) {
    if (isOwner(before)) await keepAnOwner(db, memberId);
    const { userId } = only(
      await db.update(members).set({ active: false, claimedGroups: [] }).where(eq(members.id, memberId)).returning(),
    );
    // Or a stolen session would come back with them.
    if (userId) await identityOf(work.platform).endProviderSessions(userId, db.orgId);
    await db.delete(roleGrants).where(eq(roleGrants.memberId, memberId));
    const revoked = await revokeAll(work, and(eq(tokens.memberId, memberId), unrevoked("personal")));
    await withdrawInvitations(work, or(eq(invitations.invitedBy, memberId), eq(invitations.email, before.email)));
    Object.assign(counts, { revoked_tokens: revoked.length }, await undoRuns(work, memberId));
    await withdrawPublicationsOf(work, memberId);
    await revokeOwnConnections(work, memberId);
    await pauseTriggersOf(work, memberId);
    await pauseWebhooksOf(work, memberId);
    audit({ type: "member.removed", payload: { id: memberId, ...counts } });
  }
  return { member: await memberWithId(db, memberId), ...counts };
}

export const removeMember = defineOperation({
  ...routes.removeMember,
  async handle(context, { member_id }) {
    await lockAccessAs(context);
    authoriseOver(context.caller, await personWithId(context.db, member_id));
    return {
      ...(await removeFromOrganisation(context, member_id)),
      owned: await ownedBy(context.db, member_id, context.caller),
    };
  },
});

export const leaveOrganisation = defineOperation({
  ...routes.leaveOrganisation,
  async handle(context) {
    requirePerson(context.caller, "leave an organisation");
    await lockAccessAs(context);
    const { id } = context.caller.member;
    return { ...(await removeFromOrganisation(context, id)), owned: await ownedBy(context.db, id) };
  },
});

export const restoreMember = defineOperation({
  ...routes.restoreMember,
  async handle(context, { member_id }) {
    await lockAccessAs(context);
    const { active, name } = await personWithId(context.db, member_id);
    await restoreToOrganisation(context, member_id);
    const member = await memberWithId(context.db, member_id);
    // Their groups' roles come back with them, so those are what the caller gives.
    authoriseOver(context.caller, member);
    if (active) throw new RemitError("conflict", `${name} has not been removed.`);
    return member;
  },
});

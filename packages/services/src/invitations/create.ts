import { countRows } from "../operation/count.ts";
import { RateLimited, RemitError, routes } from "@remit/contracts";
import { invitations, members } from "@remit/db";
import { eq, gt } from "drizzle-orm";
import { found, only } from "../access/scope.ts";
import { plainGrant } from "../members/add.ts";
import { authoriseGrants, authoriseOver } from "../members/grants.ts";
import { lockAccessAs } from "../members/locks.ts";
import { memberWithId } from "../members/read.ts";
import { defineOperation } from "../operation/define.ts";
import { sendMail } from "../platform/mail.ts";
import { resolveGrants } from "../roles/resolve.ts";
import { mintToken } from "../secrets/bearer.ts";
import { inDays } from "../tokens/create.ts";
import { openInvitations, ownInvitations } from "./list.ts";
import { withdrawInvitations } from "./withdraw.ts";

/** Each can be a mail to a stranger. */
const MOST_A_DAY = 500;

export const createInvitation = defineOperation({
  ...routes.createInvitation,
  async handle(context, { email, expires_in_days, ...input }) {
    const { db, caller, audit, platform } = context;
    await lockAccessAs(context);
    authoriseGrants(caller, await resolveGrants(db, input.grants));
    const [member] = await db.select().from(members).where(eq(members.email, email));
    if (member?.active && member.userId)
      throw new RemitError("conflict", `${email} is a member already. Grant them a role instead.`);
    // The link will undo a removal, or hand over the record of someone who has yet to sign in.
    if (member) authoriseOver(caller, await memberWithId(db, member.id));
    const made = await countRows(db, invitations, gt(invitations.createdAt, inDays(-1)));
    if (made >= MOST_A_DAY) throw new RateLimited(`An organisation can send ${MOST_A_DAY} invitations a day.`, 3600);
    for (const earlier of await openInvitations(db, eq(invitations.email, email))) {
      authoriseGrants(caller, earlier.grants);
      await withdrawInvitations(context, eq(invitations.id, earlier.id));
    }

    const { token, hash } = mintToken("invitation", db.orgId);
    const grants = input.grants.map(plainGrant);
    const values = { email, grants, hash, invitedBy: caller.member.id, expiresAt: inDays(expires_in_days) };
    const { id } = only(await db.insert(invitations).values(values).returning());
    audit({ type: "invitation.created", payload: { id, email, grants } });
    const invitation = only(await openInvitations(db, eq(invitations.id, id)));
    return { ...invitation, url: `${platform.settings.publicUrl}/invite?token=${token}`, mail: "not_set_up" as const };
  },
  async conclude(platform, { organisation, member }, invitation) {
    const text = [
      `${member.name} has invited you to ${organisation.name} on Remit.`,
      `To accept, open this link before ${invitation.expires_at.slice(0, 10)}:\n${invitation.url}`,
      "If you did not expect it, ignore this mail.",
    ].join("\n\n");
    const mail = await sendMail(platform, {
      to: invitation.email,
      subject: `Join ${organisation.name} on Remit`,
      text,
    });
    return { ...invitation, mail };
  },
});

export const revokeInvitation = defineOperation({
  ...routes.revokeInvitation,
  async handle(context, { invitation_id }) {
    await lockAccessAs(context);
    const invitation = found(await ownInvitations(context, eq(invitations.id, invitation_id)), "such open invitation");
    await withdrawInvitations(context, eq(invitations.id, invitation.id));
    return invitation;
  },
});

import { type Invitation, routes } from "@remit/contracts";
import { whyCannotGrant } from "@remit/core";
import { invitations, members, type TenantDb } from "@remit/db";
import { and, desc, eq, gt, isNull, type SQL } from "drizzle-orm";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { resolveGrants } from "../roles/resolve.ts";

export async function openInvitations(db: TenantDb, where?: SQL): Promise<Invitation[]> {
  const rows = await db
    .select({ row: invitations, invited_by: PERSON })
    .from(invitations)
    .innerJoin(members, eq(members.id, invitations.invitedBy))
    .where(and(isNull(invitations.closedAt), gt(invitations.expiresAt, new Date()), where))
    .orderBy(desc(invitations.createdAt), desc(invitations.id));
  const resolved = await resolveGrants(
    db,
    rows.flatMap(({ row }) => row.grants),
  );
  return rows.map(({ row, invited_by }) => ({
    id: row.id,
    email: row.email,
    grants: resolved.splice(0, row.grants.length),
    invited_by,
    created_at: row.createdAt.toISOString(),
    expires_at: row.expiresAt.toISOString(),
  }));
}

/** Those that the caller could have made. */
export async function ownInvitations({ db, caller }: Context, where?: SQL): Promise<Invitation[]> {
  return (await openInvitations(db, where)).filter(({ grants }) =>
    grants.every((grant) => !whyCannotGrant(caller.grants, grant)),
  );
}

export const listInvitations = defineOperation({
  ...routes.listInvitations,
  async handle(context, query) {
    const paging = newestFirst(query, invitations);
    return paging.page(await ownInvitations(context, paging.after), ({ created_at, id }) => ({
      createdAt: new Date(created_at),
      id,
    }));
  },
});

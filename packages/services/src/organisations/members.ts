import { type Grant, type Member, routes } from "@remit/contracts";
import { members, roleGrants, type TenantDb } from "@remit/db";
import { inArray, type SQL } from "drizzle-orm";
import { z } from "zod";
import { only } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";
import type { Work } from "../operation/transact.ts";

export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(200)
  .pipe(z.email({ pattern: z.regexes.html5Email, error: "must be an e-mail address" }));

export interface User {
  id: string;
  name: string;
  email: string;
}

export async function findMembers(db: TenantDb, where: SQL | undefined, limit = 1): Promise<Member[]> {
  const { id, name, email, active } = members;
  const rows = await db.select({ id, name, email, active }).from(members).where(where).orderBy(email).limit(limit);
  const ids = rows.map((row) => row.id);
  const grants = await db.select().from(roleGrants).where(inArray(roleGrants.memberId, ids));
  return rows.map((row) => ({
    ...row,
    grants: grants.filter(({ memberId }) => memberId === row.id).map(({ role, teamId }) => ({ role, team_id: teamId })),
  }));
}

export async function addMember({ db, audit }: Work, user: User, grants: Grant[]): Promise<string> {
  const { id } = only(
    await db.insert(members).values({ userId: user.id, name: user.name, email: user.email }).returning(),
  );
  for (const { role, team_id } of grants) await db.insert(roleGrants).values({ memberId: id, role, teamId: team_id });
  audit({ type: "member.added", payload: { id, grants } });
  return id;
}

export const listMembers = defineOperation({
  ...routes.listMembers,
  async handle({ db }, query) {
    const paging = alphabetical(query, members.email);
    return paging.page(await findMembers(db, paging.after, paging.limit), ({ email }) => email);
  },
});

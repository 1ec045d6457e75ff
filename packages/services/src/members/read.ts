import { type Grant, type Member, routes } from "@remit/contracts";
import { customRoles, members, roleGrants, type TenantDb } from "@remit/db";
import { and, eq, inArray, ne, type SQL, sql } from "drizzle-orm";
import { found, only } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";

/** The columns of a `Person`, from a join on members. */
export const PERSON = { id: members.id, name: members.name };

export const IS_PERSON = ne(members.account, "service");

/** Who a member is in an approval. For a service token that is its maker, which no reassignment changes. */
export const PERSON_ID = sql<string>`coalesce(${members.madeBy}, ${members.id})`;

export async function findMembers(db: TenantDb, where: SQL | undefined, limit = 1): Promise<Member[]> {
  const rows = await db.select().from(members).where(where).orderBy(members.email).limit(limit);
  if (rows.length === 0) return [];
  const held = await db
    .select({ grant: roleGrants, permissions: customRoles.permissions })
    .from(roleGrants)
    .leftJoin(customRoles, eq(customRoles.name, roleGrants.role))
    .where(
      inArray(
        roleGrants.memberId,
        rows.map(({ id }) => id),
      ),
    )
    .orderBy(roleGrants.role, roleGrants.teamId, roleGrants.via);
  const byMember = Map.groupBy(held, ({ grant }) => grant.memberId);
  return rows.map(({ id, name, email, active, account, ssoSubject, lastSignedInAt }) => ({
    id,
    name,
    email,
    active,
    grants: (byMember.get(id) ?? []).map(({ grant: { role, teamId, via }, permissions }): Grant => ({
      role,
      team_id: teamId,
      ...(permissions && { permissions }),
      ...(via !== null && { via }),
    })),
    account,
    sso_linked: ssoSubject !== null,
    last_signed_in_at: lastSignedInAt?.toISOString() ?? null,
  }));
}

const MOST_PEOPLE = 10_000;

export function activePeople(db: TenantDb, among?: SQL): Promise<Member[]> {
  return findMembers(db, and(IS_PERSON, eq(members.active, true), among), MOST_PEOPLE);
}

export async function findMember(db: TenantDb, where: SQL | undefined): Promise<Member | undefined> {
  return (await findMembers(db, where))[0];
}

export async function memberWithId(db: TenantDb, id: string): Promise<Member> {
  return only(await findMembers(db, eq(members.id, id)));
}

/** For an id that a caller gave. */
export async function personWithId(db: TenantDb, id: string): Promise<Member> {
  return found(await findMembers(db, and(IS_PERSON, eq(members.id, id))), "such member");
}

export function isOwner({ grants }: Pick<Member, "grants">): boolean {
  return grants.some(({ role, team_id }) => role === "owner" && team_id === null);
}

export const listMembers = defineOperation({
  ...routes.listMembers,
  async handle({ db }, { state, search, team_id, ...query }) {
    const paging = alphabetical(query, members.email);
    const onTeam =
      team_id && db.select({ id: roleGrants.memberId }).from(roleGrants).where(eq(roleGrants.teamId, team_id));
    const where = and(
      IS_PERSON,
      state === "all" ? undefined : eq(members.active, state === "active"),
      search ? sql`strpos(lower(${members.name} || ' ' || ${members.email}), lower(${search})) > 0` : undefined,
      onTeam ? inArray(members.id, onTeam) : undefined,
      paging.after,
    );
    return paging.page(await findMembers(db, where, paging.limit), ({ email }) => email);
  },
});

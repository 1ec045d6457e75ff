import { type Grant, IDLE_AFTER_DAYS, type ReviewReport } from "@remit/contracts";
import { members, teams, type TenantDb, tokens } from "@remit/db";
import { and, eq, gt, isNull, max, ne } from "drizzle-orm";
import { findMembers, IS_PERSON } from "../members/read.ts";
import { NOW } from "../operation/clock.ts";

const EVERYONE = 2 ** 31 - 1;

export const dayOf = (at: Date): string => at.toISOString().slice(0, 10);
const isLongAgo = (at: Date): boolean => Date.now() - +at > IDLE_AFTER_DAYS * 86_400_000;

/** Who and what has access now. `secured` has the users with a second factor. */
export async function accessNow(
  db: TenantDb,
  secured: ReadonlySet<string>,
): Promise<Pick<ReviewReport, "people" | "tokens">> {
  const slugs = new Map((await db.select().from(teams)).map(({ id, slug }) => [id, slug]));
  const everyone = new Map((await findMembers(db, undefined, EVERYONE)).map((member) => [member.id, member]));
  const rolesOf = (id: string): ReviewReport["people"][number]["roles"] =>
    (everyone.get(id)?.grants ?? []).map(({ role, team_id, via }: Grant) => ({
      role,
      team: slugs.get(team_id ?? "") ?? null,
      via: via ?? null,
    }));

  const people = await db
    .select({ member: members, tokenUsedAt: max(tokens.lastUsedAt) })
    .from(members)
    .leftJoin(tokens, and(eq(tokens.memberId, members.id), eq(tokens.kind, "personal")))
    .where(and(IS_PERSON, eq(members.active, true)))
    .groupBy(members.orgId, members.id)
    .orderBy(members.email);
  const working = await db
    .select({ token: tokens, ownedBy: members.ownedBy })
    .from(tokens)
    .innerJoin(members, eq(members.id, tokens.memberId))
    .where(and(ne(tokens.kind, "personal"), isNull(tokens.revokedAt), gt(tokens.expiresAt, NOW)))
    .orderBy(tokens.name, tokens.id);

  return {
    people: people.map(
      ({ member: { id, name, email, userId, ssoSubject, lastSignedInAt, createdAt }, tokenUsedAt }) => {
        const seen = [lastSignedInAt, tokenUsedAt].filter((at) => at !== null).sort((a, b) => +b - +a)[0];
        return {
          id,
          name,
          email,
          roles: rolesOf(id),
          second_factor: secured.has(userId ?? ""),
          single_sign_on: ssoSubject !== null,
          idle: isLongAgo(seen ?? createdAt) ? { since: seen ? dayOf(seen) : null } : null,
        };
      },
    ),
    tokens: working.map(({ token: { id, name, kind, memberId, lastUsedAt, createdAt, expiresAt }, ownedBy }) => ({
      id,
      name,
      kind,
      owner: everyone.get(kind === "service" ? (ownedBy ?? "") : memberId)?.email ?? "",
      // A SCIM token's member is only who made it.
      roles: kind === "service" ? rolesOf(memberId) : [],
      last_used: lastUsedAt && dayOf(lastUsedAt),
      expires: dayOf(expiresAt),
      idle: isLongAgo(lastUsedAt ?? createdAt),
    })),
  };
}

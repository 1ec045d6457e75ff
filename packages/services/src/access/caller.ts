import { type Actor, type Grant, type Me, type Member, RemitError, Slug } from "@remit/contracts";
import { assumeTenant, members, organisations, type Tenant, type TenantDb, tokens } from "@remit/db";
import { and, eq, gt, isNull } from "drizzle-orm";
import { findMembers } from "../organisations/members.ts";
import type { PeoplePlatform, Platform } from "../platform/platform.ts";
import { hashToken, idsInToken } from "../secrets/bearer.ts";
import { only } from "./scope.ts";

/** An active member of one organisation, proved by a session or a token. */
export interface Caller {
  tenant: Tenant;
  actor: Actor;
  member: Member;
  grants: Grant[];
  /** Authenticates the same credential again, for a reply that outlasts its request. */
  refresh(): Promise<Caller>;
}

interface Bearer extends Pick<Caller, "tenant" | "actor" | "member"> {
  organisation: { slug: string; name: string };
}

const LAST_USED_PRECISION_MS = 60_000;

async function useToken(db: TenantDb, token: string): Promise<typeof tokens.$inferSelect | undefined> {
  const now = new Date();
  const live = and(eq(tokens.hash, hashToken(token)), isNull(tokens.revokedAt), gt(tokens.expiresAt, now));
  const [row] = await db.select().from(tokens).where(live);
  if (row && now.getTime() - (row.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await db.update(tokens).set({ lastUsedAt: now }).where(eq(tokens.id, row.id));
  }
  return row;
}

async function bearerOf({ database }: Platform, authorization: string): Promise<Bearer> {
  const refusal = new RemitError("unauthenticated", "The token is not valid. It may have expired or been revoked.");
  const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "";
  const [orgId] = idsInToken("api", token);
  if (!orgId) throw refusal;
  const tenant = assumeTenant(orgId);
  return database.withTenant(tenant, async (db) => {
    const row = await useToken(db, token);
    const [member] = row ? await findMembers(db, eq(members.id, row.memberId)) : [];
    if (!row || !member?.active) throw refusal;
    const organisation = only(
      await db.select({ slug: organisations.slug, name: organisations.name }).from(organisations),
    );
    return { tenant, actor: { kind: "token", id: row.id, on_behalf_of: member.id }, member, organisation };
  });
}

async function signedIn(
  platform: PeoplePlatform,
  headers: Headers,
): Promise<{ id: string; name: string; email: string }> {
  const user = await platform.identity.userOf(headers);
  if (user) return user;
  throw new RemitError("unauthenticated", "Sign in, or send a token as `Authorization: Bearer`.");
}

export async function authenticate(platform: PeoplePlatform, slug: string, headers: Headers): Promise<Caller> {
  const refresh = (): Promise<Caller> => authenticate(platform, slug, headers);
  // The same answer whether or not the organisation exists.
  const outsider = new RemitError("not_found", "There is no such organisation, or you are not a member of it.");
  const authorization = headers.get("authorization");
  if (authorization !== null) {
    const { organisation, ...bearer } = await bearerOf(platform, authorization);
    if (organisation.slug !== slug) throw outsider;
    return { ...bearer, grants: bearer.member.grants, refresh };
  }

  const user = await signedIn(platform, headers);
  const orgId = Slug.safeParse(slug).success ? await platform.database.directory.organisationId(slug) : null;
  if (!orgId) throw outsider;
  const tenant = assumeTenant(orgId);
  const [member] = await platform.database.withTenant(tenant, (db) => findMembers(db, eq(members.userId, user.id)));
  if (!member?.active) throw outsider;
  return { tenant, actor: { kind: "member", id: member.id }, member, grants: member.grants, refresh };
}

export async function whoAmI(platform: PeoplePlatform, headers: Headers): Promise<Me> {
  const authorization = headers.get("authorization");
  if (authorization !== null) {
    const { member, organisation } = await bearerOf(platform, authorization);
    return { name: member.name, email: member.email, has_password: null, organisations: [organisation] };
  }
  const { id, name, email } = await signedIn(platform, headers);
  const joined = await platform.database.directory.organisationsOf(id);
  const has_password = await platform.identity.hasPassword(id);
  return { name, email, has_password, organisations: joined.map(({ slug, name }) => ({ slug, name })) };
}

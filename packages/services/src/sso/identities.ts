import { members, type TenantDb } from "@remit/db";
import { and, eq, ne, type SQL } from "drizzle-orm";
import type { Work } from "../operation/transact.ts";
import { identityOf } from "../platform/platform.ts";
import { syncProviderGrants } from "./groups.ts";

export function hasIdentity(issuer: string, subject: string): SQL | undefined {
  return and(eq(members.ssoIssuer, issuer), eq(members.ssoSubject, subject));
}

/** Entra gives each client its own subjects, so a new client at the same issuer knows a member by another. */
export async function hasOtherSubject(
  db: TenantDb,
  issuer: string,
  { email, subject }: { email: string; subject: string },
): Promise<boolean> {
  const other = and(eq(members.email, email), eq(members.ssoIssuer, issuer), ne(members.ssoSubject, subject));
  return (await db.select({ id: members.id }).from(members).where(other)).length > 0;
}

export async function tieIdentity({ db, audit }: Work, id: string, issuer: string, subject: string): Promise<void> {
  await db.update(members).set({ ssoIssuer: issuer, ssoSubject: subject }).where(eq(members.id, id));
  audit({ type: "member.sso_linked", payload: { id, issuer, subject } });
}

export async function untieIdentity({ db, audit }: Work, id: string): Promise<void> {
  await db.update(members).set({ ssoIssuer: null, ssoSubject: null, claimedGroups: [] }).where(eq(members.id, id));
  audit({ type: "member.sign_in_reset", payload: { id } });
}

/** Unties a member, and drops the sessions and factors that came through the provider. */
export async function resetSignIn(work: Work, id: string): Promise<void> {
  const { db, platform } = work;
  await untieIdentity(work, id);
  await syncProviderGrants(work, [id]);
  const [member] = await db.select({ userId: members.userId }).from(members).where(eq(members.id, id));
  if (member?.userId) await identityOf(platform).forgetProvider(member.userId, db.orgId);
}

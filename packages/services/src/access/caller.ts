import { type Grant, type Me, type Member, RemitError } from "@remit/contracts";
import { withinScopes } from "@remit/core";
import { members } from "@remit/db";
import { eq } from "drizzle-orm";
import { isSteppedUp, isVouchedFor, RECOVERY, type Session } from "../auth/sessions.ts";
import { findMember } from "../members/read.ts";
import { recordRefusal } from "../operation/refusals.ts";
import { type Principal, systemActor } from "../operation/transact.ts";
import { mayCreateOrganisation } from "../organisations/create.ts";
import { type OrganisationRow, organisationRow } from "../organisations/read.ts";
import type { PeoplePlatform } from "../platform/platform.ts";
import { hasProviderSignIn } from "../sso/providers.ts";
import { outsider, tenantNamed } from "./tenants.ts";
import { bearerIn, checkToken } from "./token.ts";
import { asTriggerToken } from "./trigger-token.ts";

/** An active member of one organisation, proved by a session or a token. */
export interface Caller extends Principal {
  member: Member;
  /** What this credential may do, which for a token can be less than its member may. */
  grants: Grant[];
  organisation: OrganisationRow;
  /** Who the caller is in an approval: for a service token, its maker. */
  personId: string;
  /** Who owns what the caller makes. */
  ownerId: string;
  /** Whether it may act on production now: by a recent second factor, or as a service token that was granted it. */
  steppedUp: boolean;
  /** Whether this is a session that the organisation's provider has vouched for. */
  throughProvider: boolean;
  /** Set if it is this trigger that acts, which reaches only its own runs. */
  triggerId?: string;
  /** Set if it is proved by a cookie. */
  sessionId?: string;
  /** Authenticates the same credential again, for a reply that outlasts its request. */
  refresh(): Promise<Caller>;
}

export type Proved = Omit<Caller, "refresh">;

async function asBearer(platform: PeoplePlatform, headers: Headers, operation: string): Promise<Proved> {
  const trigger = await asTriggerToken(platform, bearerIn(headers), operation);
  if (trigger) return trigger;
  const { tenant, token, member, madeBy, ownedBy, organisation } = await checkToken(
    platform,
    "api",
    headers,
    operation,
  );
  return {
    tenant,
    actor: { kind: "token", id: token.id, on_behalf_of: member.id },
    member,
    grants: withinScopes(member.grants, token.scopes),
    organisation,
    personId: madeBy ?? member.id,
    ownerId: ownedBy ?? member.id,
    steppedUp: token.kind === "service" && token.production,
    throughProvider: false,
  };
}

async function signedIn({ identity }: PeoplePlatform, headers: Headers, active = false): Promise<Session> {
  const session = await identity.sessionOf(headers, active);
  if (session && !session.awaitingFactor) return session;
  throw new RemitError("unauthenticated", "Sign in, or send a token as `Authorization: Bearer`.");
}

async function turnAway(platform: PeoplePlatform, slug: string, operation: string): Promise<RemitError> {
  const tenant = await tenantNamed(platform, slug);
  const refusal = new RemitError("not_found", "Someone who is signed in elsewhere, and is no member here, asked.");
  if (tenant) await recordRefusal(platform, { tenant, actor: systemActor("outsider") }, operation, refusal, "seldom");
  return outsider();
}

async function asPerson(platform: PeoplePlatform, slug: string, session: Session, operation: string): Promise<Proved> {
  const tenant = await tenantNamed(platform, slug);
  // A provider's word counts only in its own organisation.
  if (!tenant || (session.boundTo ?? tenant.orgId) !== tenant.orgId) throw await turnAway(platform, slug, operation);
  const { member, organisation, throughProvider } = await platform.database.withTenant(tenant, async (db) => ({
    member: await findMember(db, eq(members.userId, session.user.id)),
    organisation: await organisationRow(db),
    throughProvider: await hasProviderSignIn(db, session),
  }));
  if (!member) throw await turnAway(platform, slug, operation);

  const principal: Principal = { tenant, actor: { kind: "member", id: member.id } };
  const refuse = async (refusal: RemitError, told = refusal): Promise<never> => {
    await recordRefusal(platform, principal, operation, refusal, "seldom");
    throw told;
  };
  if (!member.active) await refuse(new RemitError("not_found", "They have been removed."), outsider());
  const vouched = throughProvider || isVouchedFor(session, tenant.orgId, RECOVERY);
  if (session.boundTo && !vouched) {
    await refuse(new RemitError("unauthenticated", "The organisation's provider has changed. Sign in again."));
  }
  if (organisation.ssoRequired && !vouched) {
    await refuse(new RemitError("sso_required", `${organisation.name} requires single sign-on. Continue through it.`));
  }
  const { id, grants } = member;
  return {
    ...principal,
    member,
    grants,
    organisation,
    personId: id,
    ownerId: id,
    steppedUp: isSteppedUp(session),
    sessionId: session.id,
    throughProvider,
  };
}

/** `operation` is what the trail says was asked for, if the credential is refused. `active` keeps a session alive. */
export async function authenticate(
  platform: PeoplePlatform,
  slug: string,
  headers: Headers,
  operation = "authenticate",
  active = false,
): Promise<Caller> {
  const refresh = (): Promise<Caller> => authenticate(platform, slug, headers, operation);
  if (!headers.has("authorization")) {
    return { ...(await asPerson(platform, slug, await signedIn(platform, headers, active), operation)), refresh };
  }
  const bearer = await asBearer(platform, headers, operation);
  if (bearer.organisation.slug !== slug) throw await turnAway(platform, slug, operation);
  return { ...bearer, refresh };
}

/** For the routes of a person's own account, which take no token even when one is sent. */
export function authenticateByCookie(
  platform: PeoplePlatform,
  slug: string,
  headers: Headers,
  operation: string,
): Promise<Caller> {
  return authenticate(platform, slug, new Headers({ cookie: headers.get("cookie") ?? "" }), operation);
}

export async function whoAmI(platform: PeoplePlatform, headers: Headers): Promise<Me> {
  const limited = { can_create_organisation: false };
  if (headers.has("authorization")) {
    const { member, organisation, triggerId } = await asBearer(platform, headers, "getMe");
    const { name, email } = triggerId ? { name: "A trigger", email: "" } : member;
    const organisations = [{ slug: organisation.slug, name: organisation.name }];
    return { name, email, has_password: null, organisations, ...limited };
  }
  const session = await signedIn(platform, headers);
  const { user, boundTo } = session;
  const joined = await platform.database.directory.organisationsOf(user.id);
  const organisations = joined.filter(({ id }) => (boundTo ?? id) === id).map(({ slug, name }) => ({ slug, name }));
  if (boundTo) {
    const { name, email } = (await asPerson(platform, organisations[0]?.slug ?? "", session, "getMe").catch(ended))
      .member;
    return { name, email, has_password: false, organisations, ...limited };
  }
  return {
    name: user.name,
    email: user.email,
    has_password: await platform.identity.hasPassword(user.id),
    organisations,
    can_create_organisation: await mayCreateOrganisation(platform, user.id),
  };
}

/** A session that reaches one organisation is over when that one no longer takes it. */
function ended(error: unknown): never {
  if (error instanceof RemitError && error.code === "not_found")
    throw new RemitError("unauthenticated", "Sign in again.");
  throw error;
}

import { eq, sql } from "drizzle-orm";
import type { PeoplePlatform, Platform } from "../platform/platform.ts";
import type { People } from "./define.ts";
import { BASE_PATH, dispatch } from "./dispatch.ts";
import { withSecondFactor } from "./factors/rows.ts";
import { openLibrary } from "./library.ts";
import { createLinkToken, needsSetup, openPeople } from "./links.ts";
import { IDLE_MS, LIFETIME_MS, type Session, type User } from "./sessions.ts";
import {
  createUser,
  endProviderSessions,
  findUser,
  forgetOrganisation,
  forgetProvider,
  resetAccount,
} from "./users.ts";

/** People and their sessions, which span organisations. */
export interface Identity {
  /** Serves `/api/auth/*`. A refusal is thrown. */
  handle(request: Request, readBody?: () => Promise<object>): Promise<Response>;
  /** Only `active` requests keep a session alive, so that a page which polls does not. */
  sessionOf(headers: Headers, active?: boolean): Promise<Session | null>;
  /** Of those that have not ended. A version changes whenever its session does. */
  sessionVersions(ids: string[]): Promise<{ id: string; version: string }[]>;
  userOf(headers: Headers): Promise<User | null>;
  /** Never someone whose account a provider made. */
  findUser(email: string): Promise<User | null>;
  createUser(email: string): Promise<User>;
  hasPassword(userId: string): Promise<boolean>;
  /** Those of the users who have a factor that serves in the organisation. */
  withSecondFactor(userIds: string[], orgId: string): Promise<Set<string>>;
  needsSetup(): Promise<boolean>;
  /** With `recovery`, the session gets into that organisation without its provider. */
  signInLink(user: Pick<User, "id">, next: string, recovery?: string): Promise<string>;
  /** Drops an account's password, factors, sessions and unused links. */
  resetAccount(userId: string): Promise<void>;
  endProviderSessions(userId: string, orgId: string): Promise<void>;
  /** Drops the sessions and factors that a person has through one organisation's provider. */
  forgetProvider(userId: string, orgId: string): Promise<void>;
  /** The same for everyone, with the accounts that the provider made. The organisation's members must be gone. */
  forgetOrganisation(orgId: string): Promise<void>;
  close(): Promise<void>;
}

const ACTIVITY_PRECISION_MS = 30_000;

async function keepAlive({ db, schema }: People, session: Session): Promise<Session> {
  const expiresAt = new Date(Math.min(Date.now() + IDLE_MS, session.createdAt.getTime() + LIFETIME_MS));
  if (session.awaitingFactor || +expiresAt - +session.expiresAt < ACTIVITY_PRECISION_MS) return session;
  await db.update(schema.session).set({ expiresAt, updatedAt: new Date() }).where(eq(schema.session.id, session.id));
  return { ...session, expiresAt };
}

async function sessionVersions(
  { db, schema: { session } }: People,
  ids: string[],
): ReturnType<Identity["sessionVersions"]> {
  if (ids.length === 0) return [];
  return db
    .select({ id: session.id, version: sql<string>`xmin::text` })
    .from(session)
    .where(sql`id = any(${sql.param(ids)}) and expires_at > now()`);
}

export async function openIdentity(platform: Platform, secret: string): Promise<Identity> {
  const store = await openPeople(platform.settings);
  const library = await openLibrary(platform, store, secret);
  const identity: Identity = {
    handle: (request, readBody = () => request.json() as Promise<object>) => dispatch(people, request, readBody),
    async sessionOf(headers, active = false) {
      const session = headers.has("cookie") ? await library.sessionOf(headers) : null;
      if (!session || Date.now() >= session.createdAt.getTime() + LIFETIME_MS) return null;
      return active ? keepAlive(people, session) : session;
    },
    sessionVersions: (ids) => sessionVersions(people, ids),
    async userOf(headers) {
      const session = await identity.sessionOf(headers);
      return session && !session.awaitingFactor && !session.boundTo ? session.user : null;
    },
    findUser: (email) => findUser(people, email),
    createUser: (email) => createUser(people, { email }),
    hasPassword: async (userId) => Boolean(await library.internalAdapter.findCredentialAccount(userId)),
    withSecondFactor: (userIds, orgId) => withSecondFactor(store, userIds, orgId),
    needsSetup: () => needsSetup(store),
    async signInLink({ id }, next, recovery) {
      const token = await createLinkToken(store, "sign-in", { userId: id, next, recovery });
      return `${platform.settings.publicUrl}${BASE_PATH}/link?token=${token}`;
    },
    resetAccount: (userId) => resetAccount(people, userId),
    endProviderSessions: (userId, orgId) => endProviderSessions(people, orgId, userId),
    forgetProvider: (userId, orgId) => forgetProvider(people, orgId, userId),
    forgetOrganisation: (orgId) => forgetOrganisation(people, orgId),
    close: () => store.close(),
  };
  const people: People = { ...store, platform: { ...platform, identity } satisfies PeoplePlatform, library, secret };
  return identity;
}

import { assumeTenant, members } from "@remit/db";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { eq } from "drizzle-orm";
import { systemActor, transact } from "../operation/transact.ts";
import type { User } from "../organisations/members.ts";
import type { Platform } from "../platform/platform.ts";
import { trustedOrigins } from "../platform/settings.ts";
import { createLinkToken, needsSetup, openPeople } from "./links.ts";
import { MAX_PASSWORD, MIN_PASSWORD, onboarding } from "./onboarding.ts";

/** People and their sessions, which span organisations. */
export interface Identity {
  /** Serves `/api/auth/*`. */
  handle(request: Request): Promise<Response>;
  userOf(headers: Headers): Promise<User | null>;
  findUser(email: string): Promise<User | null>;
  createUser(email: string): Promise<User>;
  hasPassword(userId: string): Promise<boolean>;
  needsSetup(): Promise<boolean>;
  signInLink(user: User, next: string): Promise<string>;
  close(): Promise<void>;
}

const BASE_PATH = "/api/auth";
const SESSION_SECONDS = 8 * 60 * 60;

/** better-auth has many more routes. Nobody can reach them. */
const OPEN_ROUTES = new Set([
  "POST /sign-in/email",
  "POST /sign-out",
  "POST /change-password",
  "POST /first-password",
  "POST /setup",
  "GET /link",
]);

async function recordSignIn(platform: Platform, userId: string, method: string): Promise<void> {
  for (const { id } of await platform.database.directory.organisationsOf(userId)) {
    await transact(platform, { tenant: assumeTenant(id), actor: systemActor("operator") }, async ({ db, audit }) => {
      for (const member of await db.select().from(members).where(eq(members.userId, userId))) {
        audit({ type: "member.signed_in", payload: { method } }, { kind: "member", id: member.id });
      }
    });
  }
}

export async function openIdentity(platform: Platform, secret: string): Promise<Identity> {
  const { settings, log } = platform;
  const store = await openPeople(settings);
  const guessable = { window: 60, max: 30 };
  const auth = betterAuth({
    secret,
    baseURL: settings.publicUrl,
    basePath: BASE_PATH,
    trustedOrigins: trustedOrigins(settings),
    database: drizzleAdapter(store.db, { provider: "pg", schema: store.schema }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: MIN_PASSWORD,
      maxPasswordLength: MAX_PASSWORD,
    },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    rateLimit: {
      enabled: true,
      storage: "database",
      customRules: { "/sign-in/email": guessable, "/change-password": guessable },
    },
    advanced: {
      // Browsers share cookies between ports.
      cookiePrefix: `remit-${platform.installId.slice(0, 8)}`,
      useSecureCookies: settings.publicUrl.startsWith("https:"),
      // The caller chooses a forwarding header, so limits by address could be dodged.
      ipAddress: { ipAddressHeaders: [] },
      // The default depends on NODE_ENV.
      disableOriginCheck: false,
    },
    databaseHooks: {
      session: {
        create: {
          // Before, so that a sign-in that cannot be recorded does not happen.
          before: ({ userId }, request) =>
            recordSignIn(platform, userId, request?.path === "/link" ? "link" : "password"),
        },
      },
    },
    plugins: [onboarding(platform, store)],
    telemetry: { enabled: false },
    logger: {
      level: "error",
      log: (_level, message, error: unknown) => log.warn({ err: error }, message.slice(0, 200)),
    },
    onAPIError: { throw: true },
  });
  const { internalAdapter } = await auth.$context;

  return {
    async handle(request) {
      const route = `${request.method} ${new URL(request.url).pathname.slice(BASE_PATH.length)}`;
      return OPEN_ROUTES.has(route) ? auth.handler(request) : Response.json({ message: "Not found." }, { status: 404 });
    },
    userOf: async (headers) => (await auth.api.getSession({ headers }))?.user ?? null,
    findUser: async (email) => (await internalAdapter.findUserByEmail(email))?.user ?? null,
    createUser: (email) =>
      internalAdapter.createUser({ email, name: email.slice(0, email.indexOf("@")) }, { method: "admin" }),
    hasPassword: async (userId) => Boolean(await internalAdapter.findCredentialAccount(userId)),
    needsSetup: () => needsSetup(store),
    async signInLink({ id }, next) {
      const token = await createLinkToken(store, "sign-in", { userId: id, next });
      return `${settings.publicUrl}${BASE_PATH}/link?token=${token}`;
    },
    close: () => store.close(),
  };
}

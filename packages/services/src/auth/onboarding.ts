import { text } from "@remit/contracts";
import type { AuthStore } from "@remit/db";
import type { BetterAuthPlugin, GenericEndpointContext, User } from "better-auth";
import { APIError, createAuthEndpoint, sessionMiddleware } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";
import { createOrganisation, NewSlug } from "../organisations/create.ts";
import { Email } from "../organisations/members.ts";
import type { Platform } from "../platform/platform.ts";
import { needsSetup, useLinkToken } from "./links.ts";

export const MIN_PASSWORD = 12;
export const MAX_PASSWORD = 128;

const Password = z.string().min(MIN_PASSWORD, `must be at least ${MIN_PASSWORD} characters`).max(MAX_PASSWORD);
const Setup = z.object({
  token: z.string().max(100),
  name: text(100).trim().min(1),
  email: Email,
  password: Password,
  organisation: NewSlug,
});

async function givePassword({ context }: GenericEndpointContext, userId: string, password: string): Promise<void> {
  const hash = await context.password.hash(password);
  await context.internalAdapter.linkAccount({ userId, accountId: userId, providerId: "credential", password: hash });
}

async function signIn(request: GenericEndpointContext, user: User): Promise<void> {
  await setSessionCookie(request, { session: await request.context.internalAdapter.createSession(user.id), user });
}

/** The ways in for someone who has no password yet: the first owner's link, and the operator's sign-in link. */
export function onboarding(platform: Platform, store: AuthStore): BetterAuthPlugin {
  const setup = createAuthEndpoint("/setup", { method: "POST", body: Setup }, async (request) => {
    const { token, name, email, password, organisation } = request.body;
    if (!(await useLinkToken(store, "setup", token))) {
      throw new APIError("FORBIDDEN", { message: "This link is used up or has expired. Restart Remit for a new one." });
    }
    if (!(await needsSetup(store))) {
      throw new APIError("FORBIDDEN", { message: "Remit already has an owner. Sign in instead." });
    }
    const user = await request.context.internalAdapter.createUser({ email, name }, { method: "admin" });
    await givePassword(request, user.id, password);
    await createOrganisation(platform, organisation, user);
    await signIn(request, user);
    return request.json({ organisation });
  });

  const query = z.object({ token: z.string().max(100) });
  const link = createAuthEndpoint("/link", { method: "GET", query }, async (request) => {
    const value = await useLinkToken<{ userId: string; next: string }>(store, "sign-in", request.query.token);
    const user = value && (await request.context.internalAdapter.findUserById(value.userId));
    if (!value || !user) throw request.redirect("/sign-in?error=link");
    await signIn(request, user);
    throw request.redirect(/^\/\w[\w/?=&.-]*$/.test(value.next) ? value.next : "/");
  });

  const body = z.object({ password: Password });
  const options = { method: "POST" as const, body, use: [sessionMiddleware] };
  const firstPassword = createAuthEndpoint("/first-password", options, async (request) => {
    const { id } = request.context.session.user;
    if (await request.context.internalAdapter.findCredentialAccount(id)) {
      throw new APIError("CONFLICT", { message: "You have a password. To change it, give the current one." });
    }
    await givePassword(request, id, request.body.password);
    return request.json({});
  });

  return { id: "onboarding", endpoints: { setup, link, firstPassword } };
}

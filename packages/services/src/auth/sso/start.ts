import { randomBytes } from "node:crypto";
import { DomainName, RemitError } from "@remit/contracts";
import { domainOf } from "@remit/core";
import type { Tenant } from "@remit/db";
// oxlint-disable-next-line no-restricted-imports -- These send nothing.
import { calculatePKCECodeChallenge, generateRandomCodeVerifier, generateRandomNonce } from "oauth4webapi";
import { authenticateByCookie, type Caller } from "../../access/caller.ts";
import { authorise } from "../../access/scope.ts";
import { tenantNamed } from "../../access/tenants.ts";
import { recordRefusal } from "../../operation/refusals.ts";
import { organisationRow } from "../../organisations/read.ts";
import { hashToken } from "../../secrets/bearer.ts";
import { findProvider, redirectUri } from "../../sso/providers.ts";
import type { OpenHandler, Visit } from "../define.ts";
import { createLinkToken } from "../links.ts";
import { localPath } from "../sign-in.ts";

const FLOW_MINUTES = 15;

/** A sign-in that is away at the provider. It is kept under its `state`. */
export interface Flow {
  org: string;
  providerId: string;
  intent: "sign_in" | "link" | "test";
  next: string;
  verifier: string;
  nonce: string;
  /** The hash of a cookie, so that only the browser that began it can finish it. */
  browser: string;
  sessionId: string | null;
  invitationHash: string | null;
}

function cookieName({ library, platform }: Visit): string {
  return `${platform.settings.publicUrl.startsWith("https:") ? "__Host-" : ""}${library.cookiePrefix}.sso`;
}

export function browserOf(visit: Visit): string | undefined {
  const pairs = (visit.headers.get("cookie") ?? "").split(";").map((pair) => pair.trim().split("="));
  return pairs.find(([name, value = ""]) => name === cookieName(visit) && /^[\w-]{43}$/.test(value))?.[1];
}

/** A mark that is there already is kept, so that sign-ins in two tabs both finish. */
function markBrowser(visit: Visit): string {
  const [name, mark] = [cookieName(visit), browserOf(visit) ?? randomBytes(32).toString("base64url")];
  visit.cookies.push(
    `${name}=${mark}; Max-Age=${FLOW_MINUTES * 60}; Path=/; HttpOnly; SameSite=Lax${name.startsWith("__Host-") ? "; Secure" : ""}`,
  );
  return hashToken(mark);
}

export async function testerOf({ platform, headers }: Visit, org: string): Promise<Caller> {
  const caller = await authenticateByCookie(platform, org, headers, "testSso");
  try {
    authorise(caller, "sso:manage");
  } catch (error) {
    await recordRefusal(platform, caller, "testSso", error as RemitError);
    throw error;
  }
  return caller;
}

async function offering({ platform }: Visit, tenant: Tenant | null): Promise<{ slug: string; name: string }[]> {
  if (!tenant) return [];
  return platform.database.withTenant(tenant, async (db) => {
    const { slug, name } = await organisationRow(db);
    return (await findProvider(db, "active")) ? [{ slug, name }] : [];
  });
}

export const findSso: OpenHandler<"findSso"> = async (visit, { query }) => {
  const domain = DomainName.safeParse(domainOf(query)).data;
  const { platform } = visit;
  return {
    organisations: domain
      ? await platform.database.directory.organisationsAt(domain)
      : await offering(visit, await tenantNamed(platform, query)),
  };
};

export const startSso: OpenHandler<"startSso"> = async (visit, { org, intent, next, invitation }) => {
  const { platform, session, headers } = visit;
  const { settings } = platform;
  if ((headers.get("origin") ?? settings.publicUrl) !== settings.publicUrl) {
    throw new RemitError("conflict", `The provider sends people back to ${settings.publicUrl}. Open Remit there.`);
  }
  if (intent === "link" && (!session || session.awaitingFactor))
    throw new RemitError("unauthenticated", "Sign in first.");
  const tenant = intent === "test" ? (await testerOf(visit, org)).tenant : await tenantNamed(platform, org);
  const provider =
    tenant &&
    (await platform.database.withTenant(tenant, (db) => findProvider(db, intent === "test" ? "draft" : "active")));
  if (!provider)
    throw new RemitError(
      "not_found",
      intent === "test" ? "There is no draft to test." : `There is no single sign-on for ${org}.`,
    );

  const flow: Flow = {
    org,
    providerId: provider.id,
    intent,
    next: localPath(next, `/${org}`),
    verifier: generateRandomCodeVerifier(),
    nonce: generateRandomNonce(),
    browser: markBrowser(visit),
    sessionId: session?.id ?? null,
    invitationHash: invitation ? hashToken(invitation) : null,
  };
  const location = new URL(provider.metadata.authorization_endpoint);
  const parameters = {
    response_type: "code",
    client_id: provider.clientId,
    redirect_uri: redirectUri(settings, org),
    scope: [...new Set(["openid", "email", "profile", ...provider.scopes])].join(" "),
    state: await createLinkToken(visit, "sso", flow, FLOW_MINUTES),
    nonce: flow.nonce,
    code_challenge: await calculatePKCECodeChallenge(flow.verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(parameters)) location.searchParams.set(name, value);
  return { location: location.href };
};

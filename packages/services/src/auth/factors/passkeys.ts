import { isIP } from "node:net";
import { RemitError } from "@remit/contracts";
import type { AuthenticationResponseJSON, RegistrationResponseJSON, WebAuthnCredential } from "@simplewebauthn/server";
import { and, eq, isNull } from "drizzle-orm";
import { type Settings, trustedOrigins } from "../../platform/settings.ts";
import type { Handler, OpenHandler, Visit } from "../define.ts";
import { createLinkToken, useLinkToken } from "../links.ts";
import { recordingFailure } from "../record.ts";
import { acceptFactor, beginSession } from "../sign-in.ts";
import { userWithId } from "../users.ts";
import { accountLabel, changeableFactors, enrol } from "./enrol.ts";
import { type FactorRow, factorsOf } from "./rows.ts";

const CHALLENGE_MINUTES = 5;

/** It takes a while to load, and most requests have no use for it. */
async function webauthn(): Promise<typeof import("@simplewebauthn/server")> {
  // Its certificate library cannot load without this, and in a bundle the library's own import of it can come too late.
  await import("reflect-metadata");
  return import("@simplewebauthn/server");
}

export function passkeyOrigin(settings: Settings): string | null {
  return trustedOrigins(settings).find((origin) => !isIP(new URL(origin).hostname.replaceAll(/[[\]]/g, ""))) ?? null;
}

function partyOf({ platform }: Visit): { expectedOrigin: string; expectedRPID: string } {
  const origin = passkeyOrigin(platform.settings);
  if (!origin)
    throw new RemitError("conflict", "Browsers refuse passkeys at an IP address. Give REMIT_PUBLIC_URL a host name.");
  return { expectedOrigin: origin, expectedRPID: new URL(origin).hostname };
}

/** A challenge works once, and only for the session that asked for it. One for signing in has none. */
async function challengeFor(visit: Visit, sessionId: string | null): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(
    Buffer.from(await createLinkToken(visit, "passkey", { sessionId }, CHALLENGE_MINUTES), "base64url"),
  );
}

async function useChallenge(
  visit: Visit,
  response: object,
): Promise<{ expectedChallenge: string; sessionId: string | null }> {
  let challenge = "";
  try {
    const { clientDataJSON } = (response as RegistrationResponseJSON).response;
    challenge = String(
      (JSON.parse(Buffer.from(clientDataJSON, "base64url").toString()) as { challenge: unknown }).challenge,
    );
  } catch {
    throw new RemitError("invalid_input", "response: is not a browser's answer to a passkey challenge.");
  }
  const asked = await useLinkToken<{ sessionId: string | null }>(visit, "passkey", challenge);
  if (asked && (asked.sessionId === null || asked.sessionId === visit.session?.id))
    return { expectedChallenge: challenge, ...asked };
  throw new RemitError("invalid_input", "The passkey's challenge has expired or been used. Try again.");
}

function credentials(rows: FactorRow[]): Pick<WebAuthnCredential, "id" | "transports">[] {
  return rows.flatMap(({ credentialId: id, transports }) =>
    id ? { id, transports: (transports ?? []) as never } : [],
  );
}

export const startPasskey: Handler<"startPasskey"> = async (visit) => {
  const { session } = visit;
  const own = await changeableFactors(visit);
  const options = await (
    await webauthn()
  ).generateRegistrationOptions({
    rpName: "Remit",
    rpID: partyOf(visit).expectedRPID,
    userName: await accountLabel(visit),
    challenge: await challengeFor(visit, session.id),
    excludeCredentials: credentials(own),
    authenticatorSelection: { residentKey: "preferred", userVerification: "preferred" },
  });
  return { ...options };
};

export const confirmPasskey: Handler<"confirmPasskey"> = async (visit, { name, response }) => {
  const own = await changeableFactors(visit);
  const { expectedChallenge, sessionId } = await useChallenge(visit, response);
  const checks = { ...partyOf(visit), expectedChallenge, requireUserVerification: false };
  const result = await (
    await webauthn()
  )
    .verifyRegistrationResponse({ response: response as unknown as RegistrationResponseJSON, ...checks })
    .catch(() => null);
  if (!result?.verified || sessionId === null)
    throw new RemitError("invalid_input", `The passkey could not be checked. Add it at ${checks.expectedOrigin}.`);
  const { id, publicKey, counter, transports } = result.registrationInfo.credential;
  const known = Array.isArray(transports)
    ? transports.filter((one) => /^[a-z-]{1,20}$/.test(String(one))).slice(0, 10)
    : [];
  return enrol(visit, own, {
    kind: "passkey",
    name,
    material: Buffer.from(publicKey).toString("base64url"),
    credentialId: id,
    counter,
    transports: known,
  });
};

export const getPasskeyChallenge: OpenHandler<"getPasskeyChallenge"> = async (visit, { sign_in }) => {
  const session = sign_in ? null : visit.session;
  if (!sign_in && !session) throw new RemitError("unauthenticated", "Sign in first.");
  const options = await (
    await webauthn()
  ).generateAuthenticationOptions({
    rpID: partyOf(visit).expectedRPID,
    challenge: await challengeFor(visit, session?.id ?? null),
    allowCredentials: session ? credentials(await factorsOf(visit, session)) : undefined,
    userVerification: session ? "preferred" : "required",
  });
  return { ...options };
};

async function checkAssertion(
  visit: Visit,
  row: FactorRow,
  response: object,
  expectedChallenge: string,
  alone: boolean,
): Promise<boolean> {
  const {
    db,
    schema: { factor },
  } = visit;
  const credential = {
    id: row.credentialId ?? "",
    publicKey: new Uint8Array(Buffer.from(row.material, "base64url")),
    counter: row.counter,
  };
  // With no password before it, the device must have checked the person too.
  const checks = { ...partyOf(visit), expectedChallenge, credential, requireUserVerification: alone };
  const result = await (
    await webauthn()
  )
    .verifyAuthenticationResponse({ response: response as AuthenticationResponseJSON, ...checks })
    .catch(() => null);
  if (!result?.verified) return false;
  await db
    .update(factor)
    .set({ counter: result.authenticationInfo.newCounter, lastUsedAt: new Date() })
    .where(eq(factor.id, row.id));
  return true;
}

export const usePasskey: OpenHandler<"usePasskey"> = async (visit, { response }) => {
  const {
    db,
    schema: { factor },
    platform,
  } = visit;
  const { expectedChallenge, sessionId } = await useChallenge(visit, response);
  const session = sessionId === null ? null : visit.session;
  const id = typeof response.id === "string" && /^[\w-]{1,2000}$/.test(response.id) ? response.id : "";
  const [row] = session
    ? (await factorsOf(visit, session)).filter(({ credentialId }) => credentialId === id)
    : await db
        .select()
        .from(factor)
        .where(and(eq(factor.credentialId, id), isNull(factor.boundTo)));
  const user = row && (await userWithId(visit, row.userId));
  const check = async (): Promise<boolean> =>
    row !== undefined && checkAssertion(visit, row, response, expectedChallenge, !session);
  // Anyone can name a passkey, so only a session's failures are recorded.
  if (!(await recordingFailure(platform, session, "passkey", check)) || !user) {
    const alone = session ? "" : " One that was added after single sign-on works only after it.";
    throw new RemitError(
      "invalid_input",
      `That passkey is not one of ${session ? "yours" : "an account here"}, or could not be checked.${alone}`,
    );
  }
  if (session) await acceptFactor(visit, session, "passkey");
  else await beginSession(visit, user, { method: "passkey", factorAt: new Date() });
  return {};
};

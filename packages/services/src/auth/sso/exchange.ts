import { RemitError } from "@remit/contracts";
import { type Claims, isSameIssuer, needsUserinfo, providerFailure, readClaims } from "@remit/core";
// oxlint-disable-next-line no-restricted-imports -- It is given a fetch that passes the boundary.
import * as oauth from "oauth4webapi";
import type { Platform } from "../../platform/platform.ts";
import { type ProviderFetch, withProviderFetch } from "../../sso/fetch.ts";
import { type ProviderRow, redirectUri } from "../../sso/providers.ts";
import type { Flow } from "./start.ts";

const CLOCK_TOLERANCE_SECONDS = 60;

const FIXES: Record<string, string> = {
  invalid_client: "Check the client's id and secret. The secret may have expired.",
  unauthorized_client: "Let the client use the authorization code flow.",
  access_denied: "The sign-in was cancelled, or you are not assigned to this application there.",
  invalid_scope: "Check the scopes. Not every provider knows `groups`.",
  invalid_grant: "Try again.",
};

/** A provider's own description is its tenant's text, so only a plain error code is passed on. */
function explain(error: unknown): unknown {
  if (error instanceof RemitError) return error;
  const challenged =
    error instanceof oauth.WWWAuthenticateChallengeError && (error.cause[0]?.parameters.error ?? "invalid_client");
  const refused =
    (error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError) && error.error;
  const code = challenged || refused;
  if (code)
    return providerFailure(
      `The provider answered ${/^\w{1,40}$/.test(code) ? code : "with an error"}. ${Object.hasOwn(FIXES, code) ? FIXES[code] : "Its own log says more."}`,
    );
  const fault = error instanceof oauth.OperationProcessingError || error instanceof oauth.UnsupportedOperationError;
  return providerFailure(`The provider's answer was refused: ${fault ? error.message : "it is not OpenID Connect"}.`);
}

/** Unchecked, and used only to choose between spellings of the one issuer. */
async function issuerIn(reply: Response): Promise<unknown> {
  try {
    const { id_token } = (await reply.clone().json()) as { id_token: string };
    return (JSON.parse(Buffer.from(id_token.split(".")[1] ?? "", "base64url").toString()) as { iss: unknown }).iss;
  } catch {
    return undefined;
  }
}

async function exchange(
  fetch: ProviderFetch,
  provider: ProviderRow,
  secret: string,
  flow: Flow,
  callback: URL,
  redirect: string,
): Promise<Claims> {
  const server: oauth.AuthorizationServer = provider.metadata;
  const spelt = (issuer: unknown): oauth.AuthorizationServer =>
    isSameIssuer(server.issuer, issuer) ? { ...server, issuer: String(issuer) } : server;
  const client = { client_id: provider.clientId, [oauth.clockTolerance]: CLOCK_TOLERANCE_SECONDS };
  // The egress boundary decides where plain HTTP may go.
  const options = { [oauth.customFetch]: fetch, [oauth.allowInsecureRequests]: true };
  // The flow was found by its state.
  const answer = oauth.validateAuthResponse(
    spelt(callback.searchParams.get("iss")),
    client,
    callback,
    oauth.skipStateCheck,
  );

  const redeem = (method: (secret: string) => oauth.ClientAuth): Promise<Response> =>
    oauth.authorizationCodeGrantRequest(server, client, method(secret), answer, redirect, flow.verifier, options);
  // Providers disagree on how a secret is escaped in a Basic header, and some hold a client to one method of those listed.
  const methods = server.token_endpoint_auth_methods_supported ?? ["client_secret_basic"];
  const posted = methods.includes("client_secret_post") ? await redeem(oauth.ClientSecretPost) : null;
  const reply =
    !posted || (posted.status === 401 && methods.includes("client_secret_basic"))
      ? await redeem(oauth.ClientSecretBasic)
      : posted;

  const issuing = spelt(await issuerIn(reply));
  const tokens = await oauth.processAuthorizationCodeResponse(issuing, client, reply, {
    expectedNonce: flow.nonce,
    requireIdToken: true,
  });
  await oauth.validateApplicationLevelSignature(issuing, reply, options);
  const idToken = oauth.getValidatedIdTokenClaims(tokens);
  if (!idToken) throw providerFailure("The provider sent no ID token.");
  // If this fails, so does the sign-in: groups that could not be read are not no groups.
  const userinfo =
    server.userinfo_endpoint && needsUserinfo(idToken, provider.groupsClaim)
      ? await oauth.processUserInfoResponse(
          issuing,
          client,
          idToken.sub,
          await oauth.userInfoRequest(server, client, tokens.access_token, options),
        )
      : {};
  return readClaims({ ...userinfo, ...idToken }, { issuer: provider.issuer, groupsClaim: provider.groupsClaim });
}

/** Trades the code that the browser brought for what the provider says of the person. No token is kept. */
export function claimsFrom(
  platform: Platform,
  provider: ProviderRow,
  secret: string,
  flow: Flow,
  callback: URL,
): Promise<Claims> {
  return withProviderFetch(platform, (fetch) =>
    exchange(fetch, provider, secret, flow, callback, redirectUri(platform.settings, flow.org)).catch(
      (error: unknown) => Promise.reject(explain(error)),
    ),
  );
}

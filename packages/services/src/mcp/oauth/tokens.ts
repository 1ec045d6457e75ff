// oxlint-disable-next-line no-restricted-imports -- It is given a fetch that passes the boundary.
import {
  type AuthorizationServerMetadata,
  exchangeAuthorization,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import type { OAuthClient, OAuthGrant } from "../../connections/credential.ts";
import type { Fetch } from "../fetch.ts";
import { McpProblem } from "../problem.ts";
import { asking, type Way } from "./asking.ts";
import type { Flow } from "./discover.ts";

const RETIRED_KEPT = 4;

type TokenRequest = Omit<Parameters<typeof refreshAuthorization>[1], "refreshToken">;

/** The SDK's options for a token request, from what was sealed and not from a new discovery. */
function tokenRequest(client: OAuthClient, fetchFn: Fetch, namesItself = false): TokenRequest {
  const { issuer, token_endpoint, auth_methods, client_id, client_secret, resource } = client;
  const metadata: AuthorizationServerMetadata = {
    issuer,
    token_endpoint,
    authorization_endpoint: issuer,
    response_types_supported: ["code"],
    token_endpoint_auth_methods_supported: auth_methods,
    authorization_response_iss_parameter_supported: namesItself,
  };
  return { metadata, clientInformation: { client_id, client_secret }, resource, fetchFn };
}

function grantOf(client: OAuthClient, tokens: OAuthTokens, retired: string[]): OAuthGrant {
  const { access_token, refresh_token, expires_in: seconds } = tokens;
  if (!/^[\x21-\x7e]{1,16000}$/.test(access_token) || tokens.token_type.toLowerCase() !== "bearer") {
    throw new McpProblem("The authorisation server gave something other than a bearer token.");
  }
  // A little early, so that it does not run out on the way. With nothing to renew it by, it is used to its end.
  const early = refresh_token ? Math.min(60, (seconds ?? 0) / 2) : 0;
  const renew_at = seconds ? Date.now() + (seconds - early) * 1000 : null;
  return { ...client, access_token, refresh_token, renew_at, renewing_until: undefined, retired };
}

export function redeemCode(
  way: Way,
  { client, verifier, names_itself }: Flow,
  { code, iss, redirectUri }: { code: string; iss: string | undefined; redirectUri: string },
): Promise<OAuthGrant> {
  return asking(way, "Fetching the token", async (fetchFn) => {
    const proof = { authorizationCode: code, codeVerifier: verifier, iss, redirectUri };
    const tokens = await exchangeAuthorization(client.issuer, {
      ...tokenRequest(client, fetchFn, names_itself),
      ...proof,
    });
    return grantOf(client, tokens, []);
  });
}

/**
 * Null if the server says that the grant is over. So it is if the server has forgotten a client that Remit registered,
 * whereas one that a person registered may only need its new secret.
 */
export function refreshGrant(
  way: Way,
  grant: OAuthGrant,
  refreshToken: string,
  isOwnClient: boolean,
): Promise<OAuthGrant | null> {
  const endings = ["invalid_grant", ...(isOwnClient ? ["invalid_client", "unauthorized_client"] : [])];
  return asking(way, "Renewing the connection's token", async (fetchFn) => {
    try {
      const tokens = await refreshAuthorization(grant.issuer, { ...tokenRequest(grant, fetchFn), refreshToken });
      const retired = [...new Set([grant.access_token, refreshToken, ...grant.retired])].slice(0, RETIRED_KEPT);
      return grantOf(grant, tokens, retired);
    } catch (error) {
      if (error instanceof OAuthError && endings.includes(error.code)) return null;
      throw error;
    }
  });
}

/** RFC 7009, where the server offers it. */
export function revokeGrant(way: Way, grant: OAuthGrant): Promise<void> {
  const { revocation_endpoint, client_id, client_secret, auth_methods } = grant;
  return asking(way, "Giving the token back", async (fetchFn) => {
    if (!revocation_endpoint) return;
    const inHeader = client_secret !== undefined && (auth_methods?.includes("client_secret_basic") ?? true);
    const pair = [client_id, client_secret ?? ""].map(encodeURIComponent).join(":");
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      ...(inHeader && { authorization: `Basic ${btoa(pair)}` }),
    };
    const proof = inHeader ? {} : { client_id, ...(client_secret && { client_secret }) };
    for (const token of [grant.refresh_token ?? [], grant.access_token].flat()) {
      const body = new URLSearchParams({ token, ...proof });
      await (await fetchFn(revocation_endpoint, { method: "POST", headers, body })).body?.cancel();
    }
  });
}

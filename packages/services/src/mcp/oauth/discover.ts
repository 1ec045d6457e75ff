import { randomBytes } from "node:crypto";
// oxlint-disable-next-line no-restricted-imports -- It is given a fetch that passes the boundary.
import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/client";
import type { OAuthClient } from "../../connections/credential.ts";
import { isLoopback } from "../../platform/addresses.ts";
import type { Fetch } from "../fetch.ts";
import { McpProblem } from "../problem.ts";
import type { Visit } from "../reach.ts";
import { asking } from "./asking.ts";

/** What is kept while a person is away at the authorisation server. */
export interface Flow {
  client: OAuthClient;
  verifier: string;
  /** Whether the server has promised to name itself when it sends the person back. */
  names_itself: boolean;
}

/** A browser is sent there, so it must be a page and not a script, and what it carries must not be overheard. */
function requireSafe(address: string): void {
  const url = URL.parse(address);
  const isLocal = url?.protocol === "http:" && isLoopback(url);
  if (url?.protocol !== "https:" && !isLocal)
    throw new McpProblem("The authorisation server's addresses must be https.");
}

interface Discovered {
  metadata: AuthorizationServerMetadata;
  resource: string;
  scopes: string[];
}

async function discover(serverUrl: string, fetchFn: Fetch): Promise<Discovered> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" });
  const knock = await fetchFn(serverUrl, { method: "POST", headers, body });
  await knock.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(knock);
  const found = await discoverOAuthServerInfo(serverUrl, { resourceMetadataUrl, fetchFn });
  const { authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata) throw new McpProblem("The server names no authorisation server. If it takes a key, use `auth: key`.");
  const resource = resourceMetadata?.resource ?? serverUrl;
  // Otherwise a server could have people grant it a token for some other service.
  if (!checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource })) {
    throw new McpProblem("The server asks for a token for another address than its own.");
  }
  if (!metadata.code_challenge_methods_supported?.includes("S256")) {
    throw new McpProblem("The authorisation server does not offer PKCE with S256, which Remit needs.");
  }
  requireSafe(metadata.authorization_endpoint);
  return { metadata, resource, scopes: scope?.split(" ") ?? resourceMetadata?.scopes_supported ?? [] };
}

async function clientAt(
  { row, credential }: Visit,
  { metadata, resource }: Discovered,
  { redirectUrl, scope, fetchFn }: { redirectUrl: string; scope: string | undefined; fetchFn: Fetch },
): Promise<OAuthClient> {
  const { issuer, token_endpoint, token_endpoint_auth_methods_supported: auth_methods } = metadata;
  const { revocation_endpoint } = metadata as { revocation_endpoint?: string };
  const place = { issuer, token_endpoint, revocation_endpoint, auth_methods, resource };
  const { client_id } = row.settings;
  if (client_id) {
    if (credential.secret && (credential.oauth?.issuer ?? issuer) !== issuer) {
      const fix = "If that is right, revoke the connection and reinstate it.";
      throw new McpProblem(
        `The server now names another authorisation server, which would get the client's secret. ${fix}`,
      );
    }
    return { ...place, client_id, client_secret: credential.secret || undefined };
  }
  if (!metadata.registration_endpoint) {
    const fix = `Register one there with the redirect address ${redirectUrl}, and give the connection its \`client_id\`.`;
    throw new McpProblem(`The authorisation server does not let clients register themselves. ${fix}`);
  }
  const ways = ["client_secret_basic", "client_secret_post", "none"];
  const method = ways.find((way) => auth_methods?.includes(way) ?? true) ?? "none";
  const clientMetadata = {
    client_name: "Remit",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: method,
  };
  const made = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn });
  const { client_secret, token_endpoint_auth_method: granted = method } = made;
  return { ...place, auth_methods: [granted], client_id: made.client_id, client_secret };
}

/** Finds the authorisation server, registers there if need be, and gives the address to send a person to. */
export function beginFlow(visit: Visit, redirectUrl: string): Promise<{ url: string; state: string; flow: Flow }> {
  return asking(visit, "Setting up OAuth", async (fetchFn) => {
    const found = await discover(visit.row.baseUrl, fetchFn);
    const { metadata, resource } = found;
    const lasting = metadata.scopes_supported?.filter((one) => one === "offline_access") ?? [];
    const asked = visit.row.settings.scopes ?? found.scopes;
    // With no scope named, a server gives its usual ones.
    const scope = asked.length > 0 ? [...new Set([...asked, ...lasting])].join(" ") : undefined;
    const client = await clientAt(visit, found, { redirectUrl, scope, fetchFn });
    const state = randomBytes(32).toString("base64url");
    const options = { metadata, clientInformation: client, redirectUrl, scope, state, resource };
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, options);
    const names_itself = metadata.authorization_response_iss_parameter_supported === true;
    return { url: authorizationUrl.href, state, flow: { client, verifier: codeVerifier, names_itself } };
  });
}

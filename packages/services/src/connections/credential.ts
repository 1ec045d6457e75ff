import { isModelProvider } from "@remit/contracts";
import type { Access } from "../operation/transact.ts";
import type { Binding } from "../secrets/binding.ts";
import type { ConnectionRow } from "./read.ts";

/** A client at an authorisation server. Its addresses are sealed with it, so no edit can send a token elsewhere. */
export interface OAuthClient {
  issuer: string;
  token_endpoint: string;
  revocation_endpoint?: string | undefined;
  /** The ways of proving itself that the token endpoint takes. */
  auth_methods?: string[] | undefined;
  client_id: string;
  client_secret?: string | undefined;
  /** What its tokens are asked for, so that they work nowhere else. */
  resource: string;
}

export interface OAuthGrant extends OAuthClient {
  access_token: string;
  refresh_token?: string | undefined;
  /** In milliseconds since 1970. */
  renew_at: number | null;
  /** Until then, some process is renewing it. */
  renewing_until?: number | undefined;
  /** The last few tokens before these, which a server may still quote. */
  retired: string[];
}

export interface Credential {
  /** Empty if it has none. */
  secret: string;
  headers: Record<string, string>;
  oauth?: OAuthGrant;
  /** For a GitHub App. It is sent nowhere. */
  webhook_secret?: string;
}

export type Place = Pick<ConnectionRow, "id" | "type" | "baseUrl" | "settings">;

/** Any other header is a setting, such as a team or a region, and hiding it would mangle ordinary text. */
const CREDENTIAL_HEADER = /auth|key|token|secret|pass|cookie|credential|signature|jwt|assertion/i;

/** All that decides where a connection's secret is sent, and as what. */
export function destinationOf({ type, baseUrl, settings }: Omit<Place, "id">): string {
  if (isModelProvider(type)) return baseUrl;
  return JSON.stringify([type, baseUrl, settings.git_url, settings.auth === "oauth", settings.client_id]);
}

function bindingOf(place: Place): Binding {
  return { purpose: "connection", row: place.id, destination: destinationOf(place) };
}

export function sealCredential({ db, platform }: Access, place: Place, credential: Credential): Promise<Buffer> {
  return platform.vault.seal(db, bindingOf(place), credential);
}

export function openCredential({ db, platform }: Access, row: ConnectionRow): Promise<Credential> {
  return platform.vault.open(db, bindingOf(row), row.sealed);
}

/** With names in lower case, so that each takes the place of Remit's own of that name. */
export function ownHeaders({ headers }: Credential): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The values that no record and no sandbox may hold. */
export function secretsOf({ secret, headers, oauth, webhook_secret }: Credential): string[] {
  const held = Object.entries(headers).filter(([name]) => CREDENTIAL_HEADER.test(name));
  const tokens = oauth ? [oauth.access_token, oauth.refresh_token, oauth.client_secret, ...oauth.retired] : [];
  const all = [secret, webhook_secret, ...held.map(([, value]) => value.replace(/^(Bearer|Basic) +/i, "")), ...tokens];
  return all.flatMap((value) => value || []);
}

/** One that does not open is sent nowhere, and must not keep a run from ending. */
export async function secretsOfAll(access: Access, rows: readonly ConnectionRow[]): Promise<string[]> {
  const secrets: string[] = [];
  for (const row of rows) secrets.push(...(await openCredential(access, row).then(secretsOf, () => [])));
  return secrets;
}

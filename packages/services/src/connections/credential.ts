import type { Work } from "../operation/transact.ts";
import type { Binding } from "../secrets/vault.ts";
import type { ConnectionRow } from "./read.ts";

export interface Credential {
  secret: string;
  headers: Record<string, string>;
}

type Place = Pick<ConnectionRow, "id" | "baseUrl">;
type Access = Pick<Work, "db" | "platform">;

/** Any other header is a setting, such as a team or a region, and hiding it would mangle ordinary text. */
const CREDENTIAL_HEADER = /auth|key|token|secret|pass|cookie|credential|signature|jwt|assertion/i;

function bindingOf({ id, baseUrl }: Place): Binding {
  return { purpose: "connection", row: id, destination: baseUrl };
}

export function sealCredential({ db, platform }: Access, place: Place, credential: Credential): Promise<Buffer> {
  return platform.vault.seal(db, bindingOf(place), credential);
}

export function openCredential({ db, platform }: Access, row: ConnectionRow): Promise<Credential> {
  return platform.vault.open(db, bindingOf(row), row.sealed);
}

/** The values that no record and no sandbox may hold. */
export function secretsOf({ secret, headers }: Credential): string[] {
  const held = Object.entries(headers).filter(([name]) => CREDENTIAL_HEADER.test(name));
  return [secret, ...held.map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ""))];
}

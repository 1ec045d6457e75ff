import { generateKeyPairSync, hash, type KeyObject } from "node:crypto";
import { idsInToken } from "../secrets/bearer.ts";

/** A name, and the key pair that proves it. The private key is never stored in the database. */
export interface Workload {
  id: string;
  publicKey: KeyObject;
  privateKey: KeyObject;
}

const domainOf = (installId: string): string => `spiffe://${installId}.remit`;

export const gatewayId = (installId: string): string => `${domainOf(installId)}/gateway`;

export const probeId = (installId: string, name: string): string => `${domainOf(installId)}/probe/${name}`;

export function runIdentityId(installId: string, orgId: string, runId: string): string {
  return `${domainOf(installId)}/org/${orgId}/run/${runId}`;
}

/** Null if this is not the id of one of the install's runs. */
export function runNamedBy(installId: string, id: string): { orgId: string; runId: string } | null {
  const [, orgId, runId] = /\/org\/([0-9a-f-]{36})\/run\/([0-9a-f-]{36})$/.exec(id) ?? [];
  return orgId && runId && id === runIdentityId(installId, orgId, runId) ? { orgId, runId } : null;
}

/** Whether the token claims the run that has this id. It does not say that the token is valid. */
export function isTokenOf(installId: string, id: string, token: string): boolean {
  const [orgId, runId] = idsInToken("run", token);
  return orgId !== undefined && runId !== undefined && id === runIdentityId(installId, orgId, runId);
}

export function newWorkload(id: string): Workload {
  return { id, ...generateKeyPairSync("ec", { namedCurve: "P-256" }) };
}

/** SHA-256 of the key's SubjectPublicKeyInfo, in DER. */
export function fingerprintOf(publicKey: KeyObject): string {
  return hash("sha256", publicKey.export({ type: "spki", format: "der" }));
}

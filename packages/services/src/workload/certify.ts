import { createPublicKey, type KeyObject } from "node:crypto";
import type { Certified, SandboxCredential } from "@remit/contracts";
import { runIsOver } from "../execution/lease.ts";
import type { Platform } from "../platform/platform.ts";
import { type Authority, readAuthorities } from "../secrets/authority.ts";
import { fingerprintOf, gatewayId, newWorkload, probeId, runNamedBy, type Workload } from "./identity.ts";
import type { Subject } from "./x509.ts";

type Install = Pick<Platform, "installId"> & { settings: { dataDir: string } };

const pemOf = (key: KeyObject): string => key.export({ type: "pkcs8", format: "pem" }).toString();

/** A sandbox trusts one authority, and by this name asks the gateway for a certificate from that one. */
export function serverNameOf({ key }: Authority): string {
  return `${fingerprintOf(createPublicKey(key)).slice(0, 16)}.gateway.remit`;
}

async function sign(authority: Authority, subject: Subject, now: number): Promise<Certified> {
  if (authority.expiresAt.getTime() <= now) {
    throw new Error("The install's certificate authority has expired. Run `remit admin keys renew-authority`.");
  }
  // It takes a fifth of a second to load, and only a sandbox that is reached over a network needs it.
  const { signCertificate } = await import("./x509.ts");
  return { ...(await signCertificate(authority, subject, now)), server_name: serverNameOf(authority) };
}

/** What a sandbox needs to reach the gateway over a network. */
export async function certifySandbox(
  { installId, settings }: Install,
  { id, publicKey, privateKey }: Workload,
  now = Date.now(),
): Promise<SandboxCredential> {
  const certified = await sign(readAuthorities(settings.dataDir)[0], { id, publicKey, usage: "clientAuth" }, now);
  return { ...certified, id, key: pemOf(privateKey), gateway_id: gatewayId(installId) };
}

/** For a pod that tries the network, and belongs to no run. */
export function certifyProbe(install: Install, name: string): Promise<SandboxCredential> {
  return certifySandbox(install, newWorkload(probeId(install.installId, name)));
}

/** For a peer that has proved both. The key stays the one that the run's events name. Null once the run has ended. */
export async function renewCertificate(
  platform: Platform,
  id: string,
  publicKey: KeyObject,
): Promise<Certified | null> {
  const run = runNamedBy(platform.installId, id);
  if (!run || (await runIsOver(platform, run.orgId, run.runId))) return null;
  return sign(readAuthorities(platform.settings.dataDir)[0], { id, publicKey, usage: "clientAuth" }, Date.now());
}

/** With a new key, which only this process ever holds. */
export async function certifyGateway(
  installId: string,
  authority: Authority,
  now: number,
): Promise<Certified & { key: string }> {
  const { id, publicKey, privateKey } = newWorkload(gatewayId(installId));
  return { ...(await sign(authority, { id, publicKey, usage: "serverAuth" }, now)), key: pemOf(privateKey) };
}

import type { HostedOrganisation, LimitChanges, RestartedLog, RotatedKey } from "@remit/services";
import { onHost } from "./on-host.ts";

interface OnOrganisation {
  org: string;
  reason?: string;
}

function change(given: string | undefined): LimitChanges["storage_mb"] {
  if (given === undefined || given === "default") return given;
  return given === "none" ? null : Number(given);
}

export function list(): Promise<HostedOrganisation[]> {
  return onHost((services, platform) => services.listOrganisations(platform));
}

export function limit({
  org: slug,
  reason,
  ...given
}: OnOrganisation & { runs?: string; requests?: string; storageMb?: string }): Promise<HostedOrganisation> {
  const changes = {
    concurrent_runs: change(given.runs),
    requests_per_minute: change(given.requests),
    storage_mb: change(given.storageMb),
  };
  return onHost((services, platform) => services.setLimits(platform, { slug, reason, ...changes }));
}

export function reopen({ org: slug, reason }: OnOrganisation): Promise<HostedOrganisation> {
  return onHost((services, platform) => services.reopenOrganisation(platform, { slug, reason }));
}

export function erase(slug: string): Promise<void> {
  return onHost((services, platform) => services.deleteOrganisation(platform, slug));
}

export async function recover({
  org: slug,
  ...request
}: OnOrganisation & { email: string; reset?: true; stopRequiringSso?: true }): Promise<string> {
  return (await onHost((services, platform) => services.recoverAccess(platform, { slug, ...request }))).signInUrl;
}

export async function verifyDomain({ org: slug, ...request }: OnOrganisation & { domain: string }): Promise<void> {
  await onHost((services, platform) => services.verifyDomainAsOperator(platform, { slug, ...request }));
}

export function rotateKey(request: { reason?: string }): Promise<RotatedKey[]> {
  return onHost((services, platform) => services.rotateSigningKey(platform, request));
}

export function restartLog(request: {
  slug: string;
  reason: string;
  lastCheckpoint: string | undefined;
}): Promise<RestartedLog> {
  return onHost((services, platform) => services.restartLog(platform, request));
}

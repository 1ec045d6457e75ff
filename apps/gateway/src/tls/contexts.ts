import type { SecureContextOptions } from "node:tls";
import type { Platform } from "@remit/services";
import { CERTIFICATE_MS, certifyGateway, readAuthorities, serverNameOf } from "@remit/services/workload";

/** The gateway's end of a handshake, under the authority that the client names, or else the newest. */
export type Contexts = (serverName?: string) => Promise<SecureContextOptions>;

export function createContexts({ installId, settings }: Platform, clock: () => number = Date.now): Contexts {
  const issued = new Map<string, { at: number; options: SecureContextOptions }>();
  return async (serverName) => {
    const now = clock();
    const authorities = readAuthorities(settings.dataDir, now);
    const authority = authorities.find((one) => serverNameOf(one) === serverName) ?? authorities[0];
    const name = serverNameOf(authority);
    const kept = issued.get(name);
    if (kept && now - kept.at < CERTIFICATE_MS / 2) return kept.options;
    const { key, cert, authority: ca } = await certifyGateway(installId, authority, now);
    const options: SecureContextOptions = { key, cert, ca, minVersion: "TLSv1.3" };
    issued.set(name, { at: now, options });
    return options;
  };
}

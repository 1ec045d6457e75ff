import { z } from "zod";
import { Sha256 } from "./primitives.ts";

export const RunIdentity = z.object({
  /** `spiffe://INSTALL.remit/org/ORGANISATION/run/RUN` */
  id: z.string(),
  /** Of its public key's SubjectPublicKeyInfo, in DER. */
  key_sha256: Sha256,
});
export type RunIdentity = z.infer<typeof RunIdentity>;

/** A certificate and its authority's, as PEM. A gateway that is asked for `server_name` answers under that authority. */
export interface Certified {
  cert: string;
  authority: string;
  server_name: string;
}

/** A sandbox's end of mutual TLS. */
export interface SandboxCredential extends Certified {
  id: string;
  key: string;
  /** What the other end's certificate must name. */
  gateway_id: string;
}

/** Addresses and not a name, because no DNS leaves a sandbox. */
export interface GatewayAddress {
  hosts: string[];
  port: number;
}

import { resolve } from "node:path";
import type { UpstreamOptions } from "@remit/egress";
import { z } from "zod";

export const EgressEnvironment = z.object({
  REMIT_EGRESS_ALLOW: z.string().default(""),
  REMIT_EGRESS_PROXY: z.string().optional(),
  REMIT_EGRESS_PROXY_BYPASS: z.string().default(""),
  REMIT_EGRESS_PROXY_CONNECT: z
    .enum(["address", "name", "unchecked"], { error: "must be address, name or unchecked" })
    .default("address"),
  REMIT_EGRESS_CA: z.string().optional(),
  REMIT_SANDBOX_EGRESS_ALLOW: z.string().default(""),
});

export interface EgressSettings {
  egressAllow: string;
  egressProxy: UpstreamOptions | undefined;
  /** A PEM file of private authorities. */
  egressCa: string | undefined;
  /** The private ranges that a sandbox may reach through the gateway. */
  sandboxEgressAllow: string;
}

export function egressSettingsOf(env: z.infer<typeof EgressEnvironment>): EgressSettings {
  return {
    egressAllow: env.REMIT_EGRESS_ALLOW,
    egressProxy: env.REMIT_EGRESS_PROXY
      ? {
          url: env.REMIT_EGRESS_PROXY,
          bypass: env.REMIT_EGRESS_PROXY_BYPASS,
          connectTo: env.REMIT_EGRESS_PROXY_CONNECT,
        }
      : undefined,
    egressCa: env.REMIT_EGRESS_CA && resolve(env.REMIT_EGRESS_CA),
    sandboxEgressAllow: env.REMIT_SANDBOX_EGRESS_ALLOW,
  };
}

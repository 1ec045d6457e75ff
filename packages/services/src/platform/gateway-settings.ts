import { isIP } from "node:net";
import { z } from "zod";
import { type HostAndPort, parseHostAndPort } from "./addresses.ts";
import { whole } from "./setting-types.ts";

/** How a sandbox on another machine reaches the gateway. */
export interface GatewaySettings {
  /** Where a gateway takes mutual TLS. */
  listen: HostAndPort | undefined;
  /** Where sandboxes find that listener. */
  address: HostAndPort | undefined;
  /** A second port at both, which answers anyone and which a sandbox must be unable to reach. */
  canaryPort: number | undefined;
}

const parseUrl = (text: string): HostAndPort | null => parseHostAndPort(/^https:\/\/([^/]+)\/?$/.exec(text)?.[1] ?? "");

export const GatewayEnvironment = z.object({
  REMIT_GATEWAY_LISTEN: z
    .string()
    .refine((text) => isIP(parseHostAndPort(text)?.host ?? "") !== 0, {
      error: "must be an address and a port, such as 0.0.0.0:4701",
    })
    .optional(),
  REMIT_GATEWAY_URL: z
    .string()
    .refine(parseUrl, { error: "must be an https:// address with a port, such as https://gateway.example.com:4701" })
    .optional(),
  REMIT_GATEWAY_CANARY_PORT: whole(1, 65_535).optional(),
});

export function gatewaySettingsOf(env: z.infer<typeof GatewayEnvironment>): GatewaySettings {
  const listen = parseHostAndPort(env.REMIT_GATEWAY_LISTEN ?? "") ?? undefined;
  const address = parseUrl(env.REMIT_GATEWAY_URL ?? "") ?? undefined;
  const canaryPort = env.REMIT_GATEWAY_CANARY_PORT;
  if (canaryPort !== undefined && [listen?.port, address?.port].includes(canaryPort)) {
    throw new Error("REMIT_GATEWAY_CANARY_PORT must differ from the gateway's own port.");
  }
  return { listen, address, canaryPort };
}

/** The gateway's ports on this host, and its addresses on any. */
export function gatewayServices({ listen, address, canaryPort }: GatewaySettings): {
  ports: number[];
  services: HostAndPort[];
} {
  const withCanary = (at?: HostAndPort): HostAndPort[] =>
    at ? [at, ...(canaryPort ? [{ host: at.host, port: canaryPort }] : [])] : [];
  return { ports: withCanary(listen).map(({ port }) => port), services: withCanary(address) };
}

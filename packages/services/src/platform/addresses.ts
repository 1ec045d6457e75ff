import { isIP } from "node:net";
import type { OwnService } from "@remit/egress";

export interface HostAndPort {
  host: string;
  port: number;
}

/** Reads `host:port`, where an IPv6 address is in brackets. */
export function parseHostAndPort(text: string): HostAndPort | null {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([\w.-]+)):(\d{1,5})$/.exec(text) ?? [];
  const host = bracketed && isIP(bracketed) !== 0 ? bracketed : plain;
  return host && Number(port) >= 1 && Number(port) <= 65_535 ? { host, port: Number(port) } : null;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(127(\.\d+){3}|\[::1\]|localhost)$/.test(hostname);
}

export function serviceAt(address: string, usualPort: number): HostAndPort {
  const url = URL.parse(address);
  // PostgreSQL's and Redis's addresses can give either in the query.
  const host = url?.searchParams.get("host") ?? url?.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url?.searchParams.get("port") ?? url?.port) || usualPort;
  return { host: host && !/^(\/|%2f)/i.test(host) ? host : "127.0.0.1", port };
}

export function webServiceAt(address: string): HostAndPort {
  const { origin, protocol } = new URL(address);
  return serviceAt(origin, protocol === "https:" ? 443 : 80);
}

/** A service of the operator's that may be a hosted one, whose addresses also serve what tenants need. */
export function outsideService(address: string): OwnService {
  const { host, port } = webServiceAt(address);
  return { host, port, shared: port === 443 && isIP(host) === 0 };
}

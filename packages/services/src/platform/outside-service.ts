import { isIP } from "node:net";
import type { OwnService } from "@remit/egress";

/** A service of the operator's that may be a hosted one, whose addresses also serve what tenants need. */
export function outsideService(address: string): OwnService {
  const url = new URL(address);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  return { host, port, shared: port === 443 && isIP(host) === 0 };
}

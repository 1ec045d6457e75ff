import { type Address, classify } from "./address.ts";
import { isOpened, type Opening, parseOpenings } from "./openings.ts";
import { bareName, type Target, targetOf } from "./target.ts";

export interface UpstreamOptions {
  /** The text of REMIT_EGRESS_PROXY, with its password. */
  url: string;
  /** The text of REMIT_EGRESS_PROXY_BYPASS. */
  bypass?: string;
  /**
   * What the proxy is asked to connect to. `address` is the one that was checked. With `name`, the proxy looks up the
   * checked name again. `unchecked` also hands it a name that does not resolve here.
   */
  connectTo?: "address" | "name" | "unchecked";
}

/** The operator's proxy, through which connections leave the network. */
export interface Upstream {
  server: Target;
  authorization: string | undefined;
  connectTo: NonNullable<UpstreamOptions["connectTo"]>;
  bypass: { domains: string[]; ranges: Opening[] };
}

const BYPASS = "REMIT_EGRESS_PROXY_BYPASS";

function parseBypass(text: string): Upstream["bypass"] {
  const entries = text.split(",").flatMap((entry) => entry.trim() || []);
  const domains = entries
    .filter((entry) => !entry.includes("/"))
    .map((entry) => {
      const domain = bareName(entry.replace(/^\*?\./, ""));
      if (/^([\w-]+\.)*[a-z][\w-]*$/.test(domain)) return domain;
      throw new Error(
        `${BYPASS} has the entry ${JSON.stringify(entry)}, which is neither a domain nor a range. ` +
          "Write domains, CIDR or CIDR:port, separated by commas, such as corp.example.com,10.0.0.0/8,10.1.2.3/32:443.",
      );
    });
  return { domains, ranges: parseOpenings(entries.filter((entry) => entry.includes("/")).join(","), BYPASS) };
}

export function parseUpstream({ url: text, bypass = "", connectTo = "address" }: UpstreamOptions): Upstream {
  // It never quotes the setting, which can hold a password.
  const fault = new Error(
    "REMIT_EGRESS_PROXY is not an address such as http://proxy.example.com:3128. " +
      "It takes http or https and no path, and a user name and password must be percent-encoded.",
  );
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== "/") throw fault;
  let credentials: string;
  try {
    credentials = decodeURIComponent(`${url.username}:${url.password}`);
  } catch {
    throw fault;
  }
  const authorization = credentials === ":" ? undefined : `Basic ${Buffer.from(credentials).toString("base64")}`;
  return { server: targetOf(url), authorization, connectTo, bypass: parseBypass(bypass) };
}

export function bypassesName({ bypass }: Upstream, { host }: Target): boolean {
  return bypass.domains.some((domain) => `.${bareName(host)}`.endsWith(`.${domain}`));
}

/** Loopback always does: to the proxy it would mean the proxy's own machine, which nobody opened. */
export function bypasses(upstream: Upstream, target: Target, address: Address): boolean {
  if (classify(address) === "loopback") return true;
  return bypassesName(upstream, target) || isOpened(upstream.bypass.ranges, address, target.port);
}

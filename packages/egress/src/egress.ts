import { type Dial, type Network, type Resolve, systemDial, systemResolve } from "./connect.ts";
import { parseOpenings } from "./openings.ts";
import { type EgressProxy, type ProxyLimits, startProxy } from "./proxy.ts";
import { createPool, type EgressRequest, type EgressResponse, sendRequest } from "./request.ts";
import { parseUrl, targetOf } from "./target.ts";

export interface EgressOptions {
  /** The text of REMIT_EGRESS_ALLOW. */
  allow?: string;
  /** Remit's own listeners and stores: refused on loopback and on this host's addresses, whatever `allow` says. */
  ownPorts?: readonly number[];
  resolve?: Resolve;
  dial?: Dial;
}

export interface Egress {
  request(request: EgressRequest): Promise<EgressResponse>;
  /** For a program that makes its own connections. The proxy admits one host and port, and ends when `use` does. */
  withProxy<T>(targetUrl: string | URL, use: (proxy: EgressProxy) => Promise<T>, limits?: ProxyLimits): Promise<T>;
  /** Cuts whatever is in flight. */
  close(): Promise<void>;
}

export function createEgress(options: EgressOptions = {}): Egress {
  const network: Network = {
    rules: { openings: parseOpenings(options.allow ?? ""), ownPorts: options.ownPorts ?? [] },
    resolve: options.resolve ?? systemResolve,
    dial: options.dial ?? systemDial,
  };
  const pool = createPool(network);
  const proxies = new Set<() => void>();

  return {
    request: (request) => sendRequest(pool, request),
    async withProxy(targetUrl, use, limits = {}) {
      const { close, ...proxy } = await startProxy(network, targetOf(parseUrl(targetUrl)), limits);
      proxies.add(close);
      try {
        return await use(proxy);
      } finally {
        proxies.delete(close);
        close();
      }
    },
    async close() {
      for (const close of proxies) close();
      await pool.destroy();
    },
  };
}

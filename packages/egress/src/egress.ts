import type { Socket } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { trustedAuthorities, withAuthoritiesFile } from "./authorities.ts";
import { type Network, openSocket, secureSocket } from "./connect.ts";
import { type Dial, type Resolve, systemDial, systemResolve } from "./dial.ts";
import { EgressError } from "./error.ts";
import { parseOpenings } from "./openings.ts";
import type { OwnService } from "./own.ts";
import { type EgressProxy, type ProxyLimits, startProxy } from "./proxy.ts";
import { createPool, type EgressRequest, type EgressResponse, sendRequest } from "./request.ts";
import { parseEndpoint, parseUrl, targetOf } from "./target.ts";
import { parseUpstream, type UpstreamOptions } from "./upstream.ts";

export interface EgressOptions {
  /** The private ranges that the operator has opened, as the setting spells them. */
  allow?: string;
  /** The setting that refusals name. REMIT_EGRESS_ALLOW by default. */
  allowSetting?: string;
  /** Lets unencrypted traffic go to public addresses. Only for a caller that carries no credential. */
  plainHttp?: boolean;
  /** Remit's own listeners and stores: refused on loopback and on this host's addresses, whatever `allow` says. */
  ownPorts?: readonly number[];
  /** The same, wherever they are. The upstream proxy is always one. */
  ownServices?: readonly OwnService[];
  proxy?: UpstreamOptions;
  /** A PEM file of private authorities, trusted beside the usual ones. */
  caFile?: string;
  /** The setting that a faulty file is blamed on. REMIT_EGRESS_CA by default. */
  caSetting?: string;
  resolve?: Resolve;
  dial?: Dial;
}

export interface EgressEndpoint {
  /** A name or an address. IPv6 may have its brackets or not. */
  host: string;
  port: number;
  /** Whether the caller will speak TLS. None is added, unless `handshake` asks for it. */
  secure: boolean;
  /** Gives a socket on which TLS has been set up, with the host's certificate checked. */
  handshake?: boolean;
  /** Ends the attempt with its reason. It has no hold on a socket that has been returned. */
  signal?: AbortSignal;
}

export interface Egress {
  request(request: EgressRequest): Promise<EgressResponse>;
  /** A checked TCP connection. The caller limits its bytes and its time, and closes it. */
  connect(endpoint: EgressEndpoint): Promise<Socket>;
  /** For a program that makes its own connections. The proxy admits one host and port, and ends when `use` does. */
  withProxy<T>(targetUrl: string | URL, use: (proxy: EgressProxy) => Promise<T>, limits?: ProxyLimits): Promise<T>;
  /** Cuts whatever is in flight. */
  close(): Promise<void>;
}

function networkOf(options: EgressOptions, authorities: string[] | undefined): Network {
  const { allow = "", allowSetting: setting = "REMIT_EGRESS_ALLOW", plainHttp = false, ownPorts = [] } = options;
  const upstream = options.proxy && parseUpstream(options.proxy);
  // Whoever reached the proxy itself could ask it for any address.
  const ownServices = [...(options.ownServices ?? []), ...(upstream ? [upstream.server] : [])];
  let context: SecureContext | undefined;
  return {
    rules: { openings: parseOpenings(allow, setting), setting, plainHttp, ownPorts, ownServices },
    resolve: options.resolve ?? systemResolve,
    dial: options.dial ?? systemDial,
    upstream,
    trust: () => authorities && (context ??= createSecureContext({ ca: authorities })),
  };
}

/** Throws if a setting or the file of authorities is faulty. */
export function createEgress(options: EgressOptions = {}): Egress {
  const authorities = trustedAuthorities(options.caFile, options.caSetting);
  const network = networkOf(options, authorities);
  const pool = createPool(network);
  const inFlight = new Set<() => void>();
  let closed = false;

  return {
    request: (request) => sendRequest(pool, request),
    async connect({ signal, handshake, ...endpoint }) {
      signal?.throwIfAborted();
      const target = parseEndpoint(endpoint);
      const plain = await openSocket(network, target, signal);
      const socket = handshake ? await secureSocket(network, plain, target) : plain;
      const cut = (): void => void socket.destroy();
      inFlight.add(cut);
      socket.on("close", () => inFlight.delete(cut)).on("error", cut);
      if (!closed) return socket;
      cut();
      throw new EgressError("unreachable", `${target.label} was not reached, because Remit is stopping. Try again.`);
    },
    async withProxy(targetUrl, use, limits = {}) {
      const { close, ...proxy } = await startProxy(network, targetOf(parseUrl(targetUrl)), limits);
      inFlight.add(close);
      try {
        return await withAuthoritiesFile(authorities, (caFile) => use({ ...proxy, caFile }));
      } finally {
        inFlight.delete(close);
        close();
      }
    },
    async close() {
      closed = true;
      for (const cut of inFlight) cut();
      await pool.destroy();
    },
  };
}

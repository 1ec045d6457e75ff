import { isIP, type Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { unlessAborted } from "@remit/core/abort";
import type { Address } from "./address.ts";
import { type Attempt, CONNECT_MS, type Dial, firstToConnect, type Resolve, startTls, whyFailed } from "./dial.ts";
import { codeOf, EgressError } from "./error.ts";
import { locateOwn } from "./own.ts";
import { admit, admitUnresolved, type Rules } from "./rules.ts";
import type { Target } from "./target.ts";
import { openTunnel } from "./tunnel.ts";
import { bypasses, bypassesName, type Upstream } from "./upstream.ts";

export interface Network {
  rules: Rules;
  resolve: Resolve;
  dial: Dial;
  upstream: Upstream | undefined;
  /** The authorities that vouch for a server, if they are not Node's own. */
  trust: () => SecureContext | undefined;
}

async function addressesOf(resolve: Resolve, { host }: Target): Promise<string[] | EgressError> {
  if (isIP(host) !== 0) return [host];
  const unresolved = (why: string): EgressError =>
    new EgressError("unresolved", `The name ${host} could not be resolved (${why}). Check its spelling, and DNS.`);
  return resolve(host).then(
    (addresses) => (addresses.length > 0 ? addresses : unresolved("no address")),
    (error: unknown) => unresolved(codeOf(error)),
  );
}

function authorityOf(address: Address, port: number): string {
  return address.kind() === "ipv6" ? `[${address.toString()}]:${port}` : `${address.toString()}:${port}`;
}

/** Every way to the target that the rules admit. One address that they refuse refuses them all. */
async function routesTo(network: Network, target: Target): Promise<Attempt[]> {
  const { rules, resolve, dial, upstream } = network;
  const [found, own] = await Promise.all([addressesOf(resolve, target), locateOwn(rules, resolve, target)]);
  const through =
    (proxy: Upstream, authority: string): Attempt =>
    (signal) =>
      openTunnel(network, proxy, { target, authority }, signal);

  if (found instanceof EgressError) {
    if (upstream?.connectTo !== "unchecked" || bypassesName(upstream, target)) throw found;
    admitUnresolved(rules, own, target);
    return [through(upstream, target.label)];
  }
  const routes = new Map<string, Attempt>();
  for (const address of found.map((text) => admit(rules, own, target, text))) {
    if (!upstream || bypasses(upstream, target, address)) {
      routes.set(address.toString(), (signal) => dial(address.toString(), target.port, signal));
      continue;
    }
    const byAddress = upstream.connectTo === "address" || isIP(target.host) !== 0;
    const authority = byAddress ? authorityOf(address, target.port) : target.label;
    routes.set(authority, through(upstream, authority));
  }
  return [...routes.values()];
}

/** Resolves once and dials only what it checked, so a second DNS answer has nothing to change. */
export async function openSocket(network: Network, target: Target, signal?: AbortSignal): Promise<Socket> {
  const routes = await unlessAborted(routesTo(network, target), signal);
  return firstToConnect(routes, signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    if (error instanceof EgressError) throw error;
    throw new EgressError(
      "unreachable",
      `${target.label} could not be reached (${whyFailed(error)}). Check the address, and that the service is running.`,
    );
  });
}

export async function secureSocket({ trust }: Network, socket: Socket, { host, label }: Target): Promise<Socket> {
  return startTls(socket, host, trust(), AbortSignal.timeout(CONNECT_MS)).catch((error: unknown) => {
    throw new EgressError(
      "unreachable",
      `No TLS connection could be made to ${label} (${whyFailed(error)}). Check that it serves https:// with a ` +
        "certificate for that name. The operator can trust a private authority with REMIT_EGRESS_CA.",
    );
  });
}

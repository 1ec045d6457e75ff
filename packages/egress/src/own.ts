import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { type Address, classify, deliveredTo, parseAddress } from "./address.ts";
import type { Resolve } from "./dial.ts";
import { bareName, type Target } from "./target.ts";

/** One of Remit's own listeners or stores, on any host. */
export interface OwnService {
  host: string;
  port: number;
  /** Its address may serve other sites too, as a load balancer's does, so only its name is refused. */
  shared?: boolean;
}

/** Where Remit's own services are, on one port. */
export interface Own {
  /** The target has the very name of one. */
  named: boolean;
  onThisHost: boolean;
  addresses: Address[];
  /** A name did not resolve, so there may be more. */
  incomplete: boolean;
}

const isSame = (one: Address, other: Address): boolean => deliveredTo(one) === deliveredTo(other);

function isThisHost(address: Address): boolean {
  if (["loopback", "unspecified"].includes(classify(address))) return true;
  return Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .flatMap((entry) => parseAddress(entry.address) ?? [])
    .some((ours) => isSame(ours, address));
}

/** Looked up for each connection, since a store's name moves when it fails over. */
export async function locateOwn(
  { ownPorts, ownServices }: { ownPorts: readonly number[]; ownServices: readonly OwnService[] },
  resolve: Resolve,
  target: Target,
): Promise<Own> {
  const services = ownServices.filter(({ port }) => port === target.port);
  const answers = await Promise.all(
    services
      .filter(({ shared }) => !shared)
      .map(async ({ host }) => (isIP(host) === 0 ? resolve(host).catch(() => []) : [host])),
  );
  const addresses = answers.flat().flatMap((text) => parseAddress(text) ?? []);
  return {
    named: services.some(({ host }) => bareName(host) === bareName(target.host)),
    onThisHost: ownPorts.includes(target.port) || addresses.some(isThisHost),
    addresses,
    incomplete: answers.some((answer) => answer.length === 0),
  };
}

export function isOwn({ onThisHost, addresses }: Own, address: Address): boolean {
  return (onThisHost && isThisHost(address)) || addresses.some((ours) => isSame(ours, address));
}

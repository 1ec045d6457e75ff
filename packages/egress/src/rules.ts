import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { type Address, type AddressClass, classify, parseAddress } from "./address.ts";
import { EgressError } from "./error.ts";
import { isOpened, type Opening } from "./openings.ts";
import type { Target } from "./target.ts";

export interface Rules {
  openings: readonly Opening[];
  ownPorts: readonly number[];
}

// These stay shut inside an opened range too, so that a wide entry cannot expose a cloud's credentials.
const NEVER_OPENED: Partial<Record<AddressClass, string>> = {
  metadata: "a cloud metadata address",
  "link-local": "a link-local address",
  unspecified: "an unspecified address",
  translated: "an IPv6 address that is translated or tunnelled to IPv4",
};

function isThisHost(address: Address): boolean {
  return Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .some((entry) => parseAddress(entry.address)?.toString() === address.toString());
}

function howToOpen({ host, port }: Target, address: Address): string {
  let entry = `its range (as CIDR:${port})`;
  if (isIP(host) !== 0) entry = `${address.toString()}/${address.kind() === "ipv4" ? 32 : 128}:${port}`;
  else if (classify(address) === "loopback") entry = `127.0.0.0/8:${port},::1/128:${port}`;
  return `the operator can add ${entry} to REMIT_EGRESS_ALLOW`;
}

/** Returns the spelling to dial, so that no other parser can read the checked text differently. */
export function admit(rules: Rules, target: Target, text: string): string {
  const refuse = (why: string): EgressError => new EgressError("refused", `${target.label} was refused: ${why}.`);
  const address = parseAddress(text);
  if (!address) throw refuse("it resolves to something other than a plain IP address. Use another host");

  const kind = classify(address);
  const never = NEVER_OPENED[kind];
  if (never) throw refuse(`it leads to ${never}, which REMIT_EGRESS_ALLOW cannot open. Use another host`);
  if (rules.ownPorts.includes(target.port) && (kind === "loopback" || isThisHost(address))) {
    throw refuse(
      "it is one of Remit's own listeners or stores, which REMIT_EGRESS_ALLOW cannot open. Use another port",
    );
  }
  if (isOpened(rules.openings, address, target.port)) return address.toString();
  if (kind !== "public") {
    throw refuse(`it leads to a ${kind} address. If that is intended, ${howToOpen(target, address)}`);
  }
  if (!target.secure) throw refuse(`http:// is not encrypted. Use https://, or ${howToOpen(target, address)}`);
  return address.toString();
}

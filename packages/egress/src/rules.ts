import { isIP } from "node:net";
import { type Address, type AddressClass, classify, parseAddress } from "./address.ts";
import { EgressError } from "./error.ts";
import { isOpened, type Opening } from "./openings.ts";
import { isOwn, type Own, type OwnService } from "./own.ts";
import { bareName, type Target } from "./target.ts";

export interface Rules {
  openings: readonly Opening[];
  /** The name of the setting that the openings came from. */
  setting: string;
  plainHttp: boolean;
  ownPorts: readonly number[];
  ownServices: readonly OwnService[];
}

// These stay shut inside an opened range too, so that a wide entry cannot expose a cloud's credentials.
const NEVER_OPENED: Partial<Record<AddressClass, string>> = {
  metadata: "a cloud metadata address",
  "link-local": "a link-local address",
  unspecified: "an unspecified address",
  translated: "an IPv6 address that is translated or tunnelled to IPv4",
};

/** A name with one label, or under a suffix that no public name has. */
const INSIDE_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|arpa|svc|corp|home|lan)$|^metadata\.goog$/;

const refusal = ({ label }: Target, why: string): EgressError =>
  new EgressError("refused", `${label} was refused: ${why}.`);

const ownRefusal = ({ setting }: Rules, target: Target): EgressError =>
  refusal(target, `it is one of Remit's own listeners or stores, which ${setting} cannot open. Use another port`);

function howToOpen({ setting }: Rules, { host, port }: Target, address: Address): string {
  let entry = `its range (as CIDR:${port})`;
  if (isIP(host) !== 0) entry = `${address.toString()}/${address.kind() === "ipv4" ? 32 : 128}:${port}`;
  else if (classify(address) === "loopback") entry = `127.0.0.0/8:${port},::1/128:${port}`;
  return `the operator can add ${entry} to ${setting}`;
}

/** Returns the address to dial, so that no other parser can read the checked text differently. */
export function admit(rules: Rules, own: Own, target: Target, text: string): Address {
  const refuse = (why: string): EgressError => refusal(target, why);
  const address = parseAddress(text);
  if (!address) throw refuse("it resolves to something other than a plain IP address. Use another host");

  const kind = classify(address);
  const never = NEVER_OPENED[kind];
  if (never) throw refuse(`it leads to ${never}, which ${rules.setting} cannot open. Use another host`);
  if (own.named || isOwn(own, address)) throw ownRefusal(rules, target);
  if (isOpened(rules.openings, address, target.port)) {
    if (kind === "public" || !own.incomplete) return address;
    throw new EgressError(
      "unresolved",
      `${target.label} cannot be told apart from one of Remit's own stores, whose name does not resolve. Check DNS.`,
    );
  }
  if (kind !== "public") {
    throw refuse(`it leads to a ${kind} address. If that is intended, ${howToOpen(rules, target, address)}`);
  }
  if (target.secure || rules.plainHttp) return address;
  throw refuse(`http:// is not encrypted. Use https://, or ${howToOpen(rules, target, address)}`);
}

/** The little that can be checked of a name which only the upstream proxy can resolve. */
export function admitUnresolved(rules: Rules, own: Own, target: Target): void {
  if (own.named) throw ownRefusal(rules, target);
  if (INSIDE_NAME.test(bareName(target.host))) {
    throw refusal(target, "it is an internal name that does not resolve here. Use its public name");
  }
  if (!target.secure && !rules.plainHttp) throw refusal(target, "http:// is not encrypted. Use https://");
}

import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

/** `translated` is an IPv6 address that a tunnel or translator would deliver to an IPv4 address which is not public. */
export type AddressClass =
  | "public"
  | "private"
  | "loopback"
  | "reserved"
  | "link-local"
  | "metadata"
  | "unspecified"
  | "translated";

const METADATA = [
  "169.254.169.254/32",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "192.0.0.192/32",
  "fd00:ec2::/32",
  "fd00:42::42/128",
  "fd00:a9fe:a9fe::1/128",
  "fd00:c1::a9fe:a9fe/128",
  "fd20:ce::254/128",
].map((text) => ipaddr.parseCIDR(text));

const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");

// IPv4-compatible, SIIT, local NAT64, 6to4 and Teredo. No service on the internet is reached only through these.
const TUNNELS = ["::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48", "2002::/16", "2001::/32"].map((text) =>
  ipaddr.parseCIDR(text),
);

const CLASS_OF_RANGE: Partial<Record<string, AddressClass>> = {
  unicast: "public",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
  loopback: "loopback",
  linkLocal: "link-local",
  unspecified: "unspecified",
};

/** Takes only the standard spellings, with no zone. An IPv4-mapped address comes back as IPv4. */
export function parseAddress(text: string): Address | null {
  if (isIP(text) === 0 || text.includes("%")) return null;
  // ipaddr.js reads `::a.b.c.d` as mapped, which the kernel does not, so the URL parser rewrites it in hexadecimal.
  return ipaddr.process(isIP(text) === 6 ? new URL(`http://[${text}]`).hostname.slice(1, -1) : text);
}

export function isWithin(address: Address, [base, bits]: Range): boolean {
  return address.kind() === base.kind() && address.match(base, bits);
}

const lastFourBytes = (address: Address): Address => new ipaddr.IPv4(address.toByteArray().slice(-4));

/** The host that answers, which behind NAT64 has an IPv4 address. */
export function deliveredTo(address: Address): string {
  return (isWithin(address, NAT64) ? lastFourBytes(address) : address).toString();
}

function isIsatap({ parts }: ipaddr.IPv6): boolean {
  return (parts[4] === 0 || parts[4] === 0x200) && parts[5] === 0x5efe;
}

export function classify(address: Address): AddressClass {
  if (METADATA.some((range) => isWithin(address, range))) return "metadata";
  const named = CLASS_OF_RANGE[address.range()] ?? "reserved";
  if (address instanceof ipaddr.IPv4 || named === "loopback" || named === "unspecified") return named;

  const carriesPublic = classify(lastFourBytes(address)) === "public";
  // A network with only IPv6 reaches the IPv4 internet this way.
  if (isWithin(address, NAT64)) return carriesPublic ? "public" : "translated";
  if (TUNNELS.some((range) => isWithin(address, range)) || (isIsatap(address) && !carriesPublic)) return "translated";
  return named === "public" && !isWithin(address, GLOBAL_UNICAST) ? "reserved" : named;
}

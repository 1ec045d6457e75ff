import { type Address, isWithin, parseAddress, type Range } from "./address.ts";

export interface Opening {
  range: Range;
  /** Null opens every port. */
  port: number | null;
}

function parseOpening(entry: string, setting: string): Opening {
  const fault = (problem: string): Error =>
    new Error(
      `${setting} has the entry ${JSON.stringify(entry)}, which ${problem}. ` +
        "Write CIDR or CIDR:port, separated by commas, such as 10.1.0.0/16,127.0.0.1/32:8080,fd12::/64:443.",
    );
  const [, base = "", bits, port] = /^([^/]+)\/(\d{1,3})(?::(\d{1,5}))?$/.exec(entry) ?? [];
  const address = parseAddress(base);
  if (!address) throw fault("is not an address with a prefix length");
  const isV4 = address.kind() === "ipv4";
  if (isV4 && base.includes(":")) throw fault("spells an IPv4 range as IPv6");
  if (Number(bits) > (isV4 ? 32 : 128)) throw fault("has a prefix longer than its address");
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65_535)) throw fault("has a port outside 1 to 65535");
  return { range: [address, Number(bits)], port: port === undefined ? null : Number(port) };
}

export function parseOpenings(text: string, setting: string): Opening[] {
  return text
    .split(",")
    .map((entry) => entry.trim())
    .filter((entry) => entry !== "")
    .map((entry) => parseOpening(entry, setting));
}

export function isOpened(openings: readonly Opening[], address: Address, port: number): boolean {
  return openings.some((opening) => isWithin(address, opening.range) && (opening.port ?? port) === port);
}

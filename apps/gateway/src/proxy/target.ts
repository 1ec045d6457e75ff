import { isIP } from "node:net";
import { endpointOf } from "@remit/core";

const MAX_NAME = 253;

/** The URL parser gives one spelling to every name and address, and that is what is judged, recorded and dialled. */
export function tunnelTarget(authority: string): URL | null {
  return /^(\[[\da-f:.]+\]|[^\s/\\@?#:[\]]+):\d{1,5}$/i.test(authority) ? URL.parse(`https://${authority}`) : null;
}

export function requestTarget(address: string): URL | null {
  const url = URL.parse(address);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  return Object.assign(url, { username: "", password: "", hash: "" });
}

/** These spellings could lead to a host that a rule denies, and not match that rule. */
export function targetFault(url: URL): string | undefined {
  const { host, port } = endpointOf(url);
  if (host.startsWith("::ffff:")) return "That is an IPv4 address in IPv6's spelling. Give it as four numbers.";
  const isHost = isIP(host) !== 0 || (host.length <= MAX_NAME && /^[\w-]+(\.[\w-]+)*$/.test(host));
  return isHost && port > 0 ? undefined : "That is not a host and a port. Give one such as example.com:443.";
}

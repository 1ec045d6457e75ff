import { isIP } from "node:net";
import { EgressError } from "./error.ts";

export interface Target {
  /** A name, or an address with no brackets. */
  host: string;
  port: number;
  secure: boolean;
  /** `host:port`, as a CONNECT request spells it. */
  label: string;
}

/** The URL parser has by now turned decimal, octal, hexadecimal and short IPv4 spellings into the dotted one. */
export function targetOf(url: URL): Target {
  const secure = url.protocol === "https:";
  const port = url.port === "" ? (secure ? 443 : 80) : Number(url.port);
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port, secure, label: `${url.hostname}:${port}` };
}

export function parseUrl(text: string | URL): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new EgressError("refused", "The destination is not a web address. Give one that starts with https://.");
  }
  if (url.username !== "" || url.password !== "") {
    throw new EgressError("refused", `The address of ${url.host} holds a user name or password. Take it out.`);
  }
  return url;
}

/** Gives a host and port the reading that they would have in a URL. */
export function parseEndpoint({ host, port, secure }: Omit<Target, "label">): Target {
  const spelled = isIP(host) === 6 ? `[${host}]` : host;
  const isPlain = /^(\[[\da-f:.]+\]|[\w.-]+)$/i.test(spelled) && Number.isInteger(port) && port > 0;
  const url = isPlain ? URL.parse(`${secure ? "https" : "http"}://${spelled}:${port}`) : null;
  if (url) return targetOf(url);
  throw new EgressError("refused", "The destination is not a host and a port. Give one such as example.com:443.");
}

/** One spelling for the names that DNS takes as the same. */
export function bareName(host: string): string {
  return host.toLowerCase().replace(/\.+$/, "");
}

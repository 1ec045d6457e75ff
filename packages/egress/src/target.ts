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

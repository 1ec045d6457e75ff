import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { unescape } from "node:querystring";
import { type NpmPackage, npmPublisher, type PublishedPackage } from "./npm.ts";
import { pypiPublisher, type PythonPackage } from "./pypi.ts";
import type { Shelf } from "./shelf.ts";

export interface RegistryOptions {
  /** Needed with every request: as a bearer's token, or as the password of `username`. Left out, anyone may read. */
  secret?: string;
  /** `__token__` by default. */
  username?: string;
  /** As PEM. With it the registry speaks https. */
  tls?: { key: string; cert: string };
  /** A loopback address. 127.0.0.1 by default. */
  host?: string;
}

export interface Registry {
  /** The `base_url` of a connection to it, for either ecosystem. It has a path, and ends in a slash. */
  url: string;
  port: number;
  /** Every request that came, under its address or not. */
  requests: { method: string; path: string; headers: IncomingHttpHeaders; authorised: boolean }[];
  publishNpm(this: void, given: NpmPackage): PublishedPackage;
  publishPypi(this: void, given: PythonPackage): void;
  /** Answers an authorised request for a path below its address in another way. */
  handle(path: string, listener: RequestListener): void;
  close(): Promise<void>;
}

const ROOT = "/repository/";

/** A read-only npm and PyPI registry on loopback. */
export async function startRegistry(options: RegistryOptions = {}): Promise<Registry> {
  const { secret, username = "__token__", tls, host = "127.0.0.1" } = options;
  const accepted = [`Bearer ${secret}`, `Basic ${Buffer.from(`${username}:${secret}`).toString("base64")}`];
  const shelf: Shelf = new Map();
  const handlers = new Map<string, RequestListener>();
  const requests: Registry["requests"] = [];

  const listener: RequestListener = (request, response) => {
    const { method = "", url: path = "", headers } = request;
    const authorised = secret === undefined || accepted.includes(headers.authorization ?? "");
    requests.push({ method, path, headers, authorised });
    const refuse = (status: number, error: string): void =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    if (!authorised) return refuse(401, "Give a valid credential.");
    const name = path.startsWith(ROOT) ? unescape(path.slice(ROOT.length).replace(/\?.*/, "")) : "/";
    const [handler, found] = [handlers.get(name), shelf.get(name)];
    if (handler) return handler(request, response);
    if (method !== "GET" && method !== "HEAD") return refuse(405, "This registry is read-only.");
    if (!found) return refuse(404, "Not found.");
    response.writeHead(200, { "content-type": found.type }).end(found.body);
  };

  const server = tls ? createSecureServer({ key: tls.key, cert: tls.cert }, listener) : createServer(listener);
  await once(server.listen(0, host), "listening");
  const { port } = server.address() as AddressInfo;
  const url = `${tls ? "https" : "http"}://${host}:${port}${ROOT}`;
  return {
    url,
    port,
    requests,
    publishNpm: npmPublisher(shelf, url),
    publishPypi: pypiPublisher(shelf),
    handle: (path, handler) => void handlers.set(path, handler),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

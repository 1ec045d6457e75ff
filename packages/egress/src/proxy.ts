import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { type Network, openSocket } from "./connect.ts";
import { codeOf, EgressError, tooLarge } from "./error.ts";
import { endToEnd } from "./headers.ts";
import { type Target, targetOf } from "./target.ts";

export interface EgressProxy {
  /** Holds the proxy's password: pass it in the environment, never as an argument that `ps` would show. */
  url: string;
  /** A PEM file of the usual and the private authorities, for `http.sslCAInfo`. There is none if none is private. */
  caFile: string | undefined;
  /** The first reason for which the proxy turned down or dropped an authenticated request. */
  refusal: () => EgressError | undefined;
}

export interface ProxyLimits {
  /** Bytes from the target as they cross the wire, over all connections. */
  maxBytes?: number;
}

const CHALLENGE = 'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="remit"\r\n';
const FORBIDDEN = "HTTP/1.1 403 Forbidden\r\n";

function turnAway(client: Duplex, head: string): void {
  client.end(`${head}Content-Length: 0\r\nConnection: close\r\n\r\n`);
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function tunnel(client: Duplex, head: Buffer, upstream: Socket): void {
  client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
  upstream.write(head);
  pipeline(client, upstream, () => {});
  pipeline(upstream, client, () => {});
}

function forward(incoming: IncomingMessage, response: ServerResponse, url: URL, upstream: Socket): void {
  const outgoing = request({
    createConnection: () => upstream,
    method: incoming.method,
    path: url.pathname + url.search,
    headers: { ...endToEnd(incoming.headers), host: url.host },
  });
  outgoing.on("error", () => response.destroy());
  outgoing.on("response", (reply) => {
    // Node parses a status that it would throw on when asked to send it.
    const status = reply.statusCode !== undefined && reply.statusCode >= 200 ? reply.statusCode : 502;
    pipeline(reply, response.writeHead(status, endToEnd(reply.headers)), () => {});
  });
  response.on("close", () => upstream.destroy());
  incoming.pipe(outgoing);
}

export async function startProxy(
  network: Network,
  target: Target,
  { maxBytes = Infinity }: ProxyLimits,
): Promise<Omit<EgressProxy, "caFile"> & { close: () => void }> {
  const credentials = `remit:${randomBytes(24).toString("hex")}`;
  const expected = digest(`Basic ${btoa(credentials)}`);
  const sockets = new Set<Duplex>();
  let refusal: EgressError | undefined;
  let received = 0;

  function track(socket: Duplex): void {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket)).on("error", () => socket.destroy());
    if (!server.listening) socket.destroy();
  }

  async function serve(incoming: IncomingMessage, isTarget: boolean, join: (upstream: Socket) => void): Promise<void> {
    if (!timingSafeEqual(digest(incoming.headers["proxy-authorization"] ?? ""), expected)) {
      return turnAway(incoming.socket, CHALLENGE);
    }
    try {
      if (!isTarget) {
        throw new EgressError("refused", `Only ${target.label} may be reached here. Use the final address directly.`);
      }
      const upstream = await openSocket(network, target);
      track(upstream);
      join(upstream);
      upstream.on("data", (chunk: Buffer) => {
        received += chunk.length;
        if (received <= maxBytes) return;
        refusal ??= tooLarge(target.label, maxBytes);
        for (const socket of sockets) socket.destroy();
      });
    } catch (error) {
      refusal ??=
        error instanceof EgressError
          ? error
          : new EgressError("cut", `The request to ${target.label} failed (${codeOf(error)}). Try again.`);
      turnAway(incoming.socket, FORBIDDEN);
    }
  }

  const server = createServer((incoming, response) => {
    const url = URL.parse(incoming.url ?? "");
    const isTarget = !target.secure && url?.protocol === "http:" && targetOf(url).label === target.label;
    void serve(incoming, isTarget, (upstream) => url && forward(incoming, response, url, upstream));
  });
  server.on("connection", track);
  server.on("connect", (incoming, client, head) => {
    void serve(incoming, incoming.url === target.label, (upstream) => tunnel(client, head, upstream));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://${credentials}@127.0.0.1:${(server.address() as AddressInfo).port}`,
    refusal: () => refusal,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext, TLSSocket } from "node:tls";
import type { SandboxNetwork } from "@remit/contracts";
import { type Dial, tryToConnect } from "../gateway/dial.ts";
import { createServer, request } from "../http.ts";
import { endToEnd } from "../relay/gateway.ts";
import type { Relay } from "../relay/server.ts";

// The sandbox's end of the gateway's proxy. It decides nothing: it adds the run's token, and the gateway does the rest.

export interface ProxyOptions {
  dial: Dial;
  token: string;
  network: SandboxNetwork;
  onRefusal: (message: string) => void;
}

export const LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0", "sandbox"];

const ESTABLISHED = "HTTP/1.1 200 Connection Established\r\n\r\n";
const AWAY = "Remit: the gateway cannot be reached. Try again.";
const GATEWAY_TRIES = 60;
const RETRY_MS = 500;

/** A gateway that restarts is soon back. */
async function dialGateway({ dial }: ProxyOptions, client: Duplex): Promise<Duplex> {
  for (let tries = 0; tries < GATEWAY_TRIES && !client.destroyed; tries++) {
    const socket = await dial().catch(() => null);
    if (socket) return socket;
    await sleep(RETRY_MS);
  }
  throw new Error(AWAY);
}

/** A server that the agent has started comes before one of the same address on the gateway's machine. */
function dialInside({ hostname, port, protocol }: URL): Promise<Socket | null> | null {
  const host = hostname.replace(/^\[|\]$/g, "");
  return LOOPBACK.includes(host)
    ? tryToConnect({ host, port: Number(port) || (protocol === "https:" ? 443 : 80) })
    : null;
}

function join(one: Duplex, other: Duplex): void {
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}

function note({ headers, statusMessage = "" }: IncomingMessage, { onRefusal }: ProxyOptions): void {
  if (headers["x-remit-refusal"]) onRefusal(statusMessage);
}

async function forward(
  incoming: IncomingMessage,
  response: ServerResponse,
  url: URL,
  options: ProxyOptions,
): Promise<void> {
  const inside = url.protocol === "http:" ? await dialInside(url) : null;
  const socket = inside ?? (await dialGateway(options, incoming.socket));
  const outgoing = request({
    createConnection: () => socket,
    method: incoming.method,
    path: inside ? url.pathname + url.search : url.href,
    headers: {
      ...endToEnd(incoming.headers),
      ...(incoming.headers["transfer-encoding"] && { "transfer-encoding": "chunked" }),
      ...(!inside && { "proxy-authorization": `Bearer ${options.token}` }),
    },
  });
  if (response.destroyed) socket.destroy();
  response.once("close", () => socket.destroy());
  incoming.pipe(outgoing.on("error", () => {}));
  const [reply] = (await once(outgoing, "response")) as [IncomingMessage];
  if (!inside) note(reply, options);
  response.writeHead(reply.statusCode ?? 502, reply.statusMessage, endToEnd(reply.headers)).flushHeaders();
  pipeline(reply, response, () => {});
}

async function tunnel(authority: string, client: Duplex, options: ProxyOptions): Promise<void> {
  const inside = await dialInside(new URL(`https://${authority}`));
  if (inside) {
    client.write(ESTABLISHED);
    return join(client, inside);
  }
  const socket = await dialGateway(options, client);
  const hangUp = (): void => void socket.destroy();
  if (client.readableEnded || client.destroyed) hangUp();
  client.once("end", hangUp).once("close", hangUp);
  const headers = { host: authority, "proxy-authorization": `Bearer ${options.token}` };
  const asking = request({ createConnection: () => socket, method: "CONNECT", path: authority, headers });
  asking.on("error", () => {}).end();
  const [reply, , early] = (await once(asking, "connect")) as [IncomingMessage, Socket, Buffer];
  client.off("end", hangUp);
  note(reply, options);
  const lines = Object.entries(reply.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
  client.write(`HTTP/1.1 ${reply.statusCode} ${reply.statusMessage}\r\n${lines.join("")}\r\n`);
  client.write(early);
  join(client, socket);
}

/** `url` is what programs are to use as their proxy. */
export async function startProxy(options: ProxyOptions): Promise<Relay> {
  const { registries, certificate } = options.network;
  const secureContext = certificate && createSecureContext(certificate);
  /** For a tunnel that the relay answers itself: the origin that its requests are for. */
  const origins = new WeakMap<Duplex, string>();

  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (incoming, response) => {
    const [origin, target = ""] = [origins.get(incoming.socket), incoming.url];
    // Once npm has used a proxy for http, it gives the whole address inside a tunnel too.
    const url = URL.parse(origin ? origin + target.replace(/^https?:\/\/[^/]*/, "") : target);
    if (!url) return void response.writeHead(400).end("Remit: this is a proxy, so give it a whole address.\n");
    forward(incoming, response, url, options).catch(() => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502, AWAY).end(`${AWAY}\n`);
    });
  });

  server.on("connect", ({ url: authority = "" }: IncomingMessage, client: Socket, early: Buffer) => {
    client.on("error", () => client.destroy());
    if (early.length > 0) client.unshift(early);
    const registry = registries
      .map(({ url }) => new URL(url))
      .find(({ protocol, host }) => URL.parse(`${protocol}//${authority}`)?.host === host);
    if (!registry) {
      return void tunnel(authority, client, options).catch(() => client.end(`HTTP/1.1 502 ${AWAY}\r\n\r\n`));
    }
    // The gateway can add a credential only to a request that it can read, so the tunnel ends here.
    client.write(ESTABLISHED);
    const plain = registry.protocol === "https:" ? new TLSSocket(client, { isServer: true, secureContext }) : client;
    origins.set(plain, registry.origin);
    server.emit("connection", plain);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

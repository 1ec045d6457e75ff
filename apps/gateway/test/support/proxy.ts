import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Stack } from "../../../web/test/support/stack.ts";
import { OUTSIDE } from "../../../worker/test/support/dependencies.ts";
import { socketOf } from "./socket.ts";

interface Options {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** Speaks to the gateway's proxy as any process in a sandbox could, with no relay to tidy what it sends. */
export function proxyClient(stack: Stack, token: string) {
  const send = (path: string, { headers, body, ...rest }: Options) =>
    request({
      socketPath: socketOf(stack),
      agent: false,
      path,
      headers: { "proxy-authorization": `Bearer ${token}`, ...headers },
      ...rest,
    }).end(body);
  return {
    async tunnel(this: void, authority: string, signal?: AbortSignal) {
      const asking = send(authority, { method: "CONNECT", signal });
      const [{ statusCode, statusMessage }, socket, early] = (await once(asking, "connect")) as [
        IncomingMessage,
        Socket,
        Buffer,
      ];
      socket.unshift(early);
      return { status: statusCode, message: statusMessage, socket: socket.on("error", () => {}) };
    },
    async get(this: void, url: string, options: Options = {}) {
      const [reply] = (await once(send(url, options), "response")) as [IncomingMessage];
      return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
    },
  };
}

export async function echoServer(host = OUTSIDE, serve = (socket: Socket): unknown => socket.pipe(socket)) {
  const seen = { connections: 0 };
  const server = createServer((socket) => {
    seen.connections++;
    serve(socket.on("error", () => {}));
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  return { seen, port, at: `${host}:${port}` };
}

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Serves an API of this process on loopback. */
export async function listen(
  port: number,
  answer: (path: string, init: RequestInit) => Promise<Response>,
): Promise<Server> {
  const server = createServer((request, response) => {
    const { method, url = "", headers } = request;
    const body = method === "GET" ? undefined : Readable.toWeb(request);
    void answer(url, { method, headers, body, duplex: "half" } as RequestInit)
      .then((reply) => pipeline(reply.body ?? [], response.writeHead(reply.status, [...reply.headers].flat())))
      .catch(() => response.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
  /** Undefined until it is answered. */
  status?: number;
}

export interface Answer {
  status: number;
  body?: string;
  headers?: Record<string, string>;
}

export interface Receiver {
  url: string;
  requests: Received[];
  /** Can be replaced. A promise that never settles is a receiver that never answers. */
  answer: (request: Received) => Answer | Promise<Answer>;
  close(): Promise<void>;
}

/** A webhook's receiver on loopback, which keeps what it is sent. */
export async function startReceiver(answer: Receiver["answer"] = () => ({ status: 204 })): Promise<Receiver> {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request).catch(() => "");
    const received: Received = { path: request.url ?? "", headers: request.headers as Record<string, string>, body };
    receiver.requests.push(received);
    const reply = await receiver.answer(received);
    received.status = reply.status;
    response.writeHead(reply.status, reply.headers).end(reply.body);
  }
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const receiver: Receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/remit`,
    requests: [],
    answer,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return receiver;
}

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createServer } from "../http.ts";
import { relayExchange, type RelayOptions } from "./exchange.ts";

const MAX_BODY_BYTES = 32 * 1024 * 1024;

export interface Relay {
  url: string;
  close(): void;
}

export async function startRelay(options: RelayOptions, host = "127.0.0.1"): Promise<Relay> {
  // The harness decides when an idle connection ends, so that it never reuses one that is being closed.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    serve(request, response, options).catch(() => response.destroy());
  });
  await once(server.listen(0, host), "listening");
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function serve(request: IncomingMessage, response: ServerResponse, options: RelayOptions): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  // An oversized body is still read to its end, or the harness would see a reset instead of the refusal.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size <= MAX_BODY_BYTES) return relayExchange(request, Buffer.concat(chunks), response, options);
  const error = { type: "request_too_large", message: "The request is larger than 32 MiB." };
  response.writeHead(413, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

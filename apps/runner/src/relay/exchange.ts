import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dial } from "../gateway/dial.ts";
import { readEvents } from "./events.ts";
import { abandon, endToEnd, sendToGateway } from "./gateway.ts";
import { type KeepAlive, keepAliveFor } from "./keep-alive.ts";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 2000;
const PING_MS = 5000;

export interface RelayOptions {
  dial: Dial;
  /** How long a stream may be silent before the relay pings the harness. */
  pingMs?: number;
}

interface Exchange {
  response: ServerResponse;
  delivered: number;
  keepAlive: KeepAlive;
  pingMs: number;
  pings?: NodeJS.Timeout;
}

type Step = "done" | "again";

/** Carries one request of the harness to the gateway, as many times as it takes to deliver one reply. */
export async function relayExchange(
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
  { dial, pingMs = PING_MS }: RelayOptions,
): Promise<void> {
  const id = randomUUID();
  const exchange: Exchange = { response, delivered: 0, keepAlive: keepAliveFor(request.url), pingMs };
  const hangUp = new AbortController();
  response.once("close", () => hangUp.abort());

  let backoff = FIRST_BACKOFF_MS;
  let step: Step = "again";
  while (step === "again" && !hangUp.signal.aborted) {
    const before = exchange.delivered;
    const headers = {
      ...endToEnd(request.headers),
      "content-length": String(body.length),
      "x-remit-request-id": id,
      "x-remit-delivered": String(before),
    };
    step = await sendToGateway(
      dial,
      { method: request.method, path: request.url, headers, signal: hangUp.signal },
      body,
    )
      .then((reply) => forward(reply, exchange))
      .catch((): Step => "again");
    if (step === "done") break;
    if (exchange.delivered > before) backoff = FIRST_BACKOFF_MS;
    await sleep(backoff, undefined, { signal: hangUp.signal }).catch(() => {});
    backoff = Math.min(backoff * 2, MAX_BACKOFF_MS);
  }
  clearInterval(exchange.pings);
  if (step === "again") await abandon(dial, id, request.headers);
}

async function forward(reply: IncomingMessage, exchange: Exchange): Promise<Step> {
  if (reply.headers["content-type"]?.startsWith("text/event-stream")) return forwardStream(reply, exchange);
  const { response } = exchange;
  const body = await buffer(reply);
  const outcome = reply.headers["x-remit-outcome"];
  if (reply.statusCode === 503 && outcome === "retry") return "again";
  // A dropped connection makes the harness ask again, which is safe because no call was released.
  if (outcome === "lost" || response.headersSent) response.destroy();
  else response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers)).end(body);
  return "done";
}

async function forwardStream(reply: IncomingMessage, exchange: Exchange): Promise<Step> {
  const { response } = exchange;
  if (!response.headersSent) {
    const { "content-length": _changedByTheRelay, ...headers } = endToEnd(reply.headers);
    response.writeHead(reply.statusCode ?? 502, headers).flushHeaders();
    exchange.pings = setInterval(() => response.write(exchange.keepAlive.next()), exchange.pingMs);
  }
  for await (const { id, text } of readEvents(reply.setEncoding("utf8"))) {
    // The harness runs whatever it is sent, so an event must never reach it twice or out of order.
    if (id !== null && id <= exchange.delivered) continue;
    if (id !== null && id > exchange.delivered + 1) {
      response.destroy();
      return "done";
    }
    exchange.delivered = id ?? exchange.delivered;
    response.write(text);
    exchange.keepAlive.saw(text);
    exchange.pings?.refresh();
  }
  clearInterval(exchange.pings);
  response.end();
  return "done";
}

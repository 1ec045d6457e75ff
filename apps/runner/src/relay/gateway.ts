import type { IncomingHttpHeaders, IncomingMessage, RequestOptions } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dial } from "../gateway/dial.ts";
import { request } from "../http.ts";

const HOP_BY_HOP = new Set(["connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect"]);
const ABANDON_DELAYS_MS = [0, 250, 1000, 2000];
const ABANDON_TIMEOUT_MS = 5000;

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.has(name)));
}

/** Each request has a connection of its own, so that none outlives the gateway that accepted it. */
export async function sendToGateway(dial: Dial, options: RequestOptions, body?: Buffer): Promise<IncomingMessage> {
  const socket = await dial();
  return new Promise((resolve, reject) => {
    request({ ...options, createConnection: () => socket }, resolve)
      .on("error", reject)
      .on("close", () => socket.destroy())
      .end(body);
  });
}

/** Tells the gateway that nobody waits for this request any more. Best effort. */
export async function abandon(dial: Dial, requestId: string, original: IncomingHttpHeaders): Promise<void> {
  const token = Object.entries(original).filter(([name]) => name === "x-api-key" || name === "authorization");
  const headers = { ...Object.fromEntries(token), "x-remit-request-id": requestId };
  for (const delay of ABANDON_DELAYS_MS) {
    await sleep(delay);
    const signal = AbortSignal.timeout(ABANDON_TIMEOUT_MS);
    const reply = await sendToGateway(dial, { method: "POST", path: "/remit/abandon", headers, signal }).catch(
      () => null,
    );
    reply?.resume();
    if (reply?.statusCode !== undefined && reply.statusCode < 500) return;
  }
}

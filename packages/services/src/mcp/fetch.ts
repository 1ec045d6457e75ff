import { ReadableStream as WebStream } from "node:stream/web";
import type { Egress } from "@remit/egress";
import type { Bound } from "./bounds.ts";
import { McpProblem } from "./problem.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface FetchLimits {
  signal: AbortSignal;
  maxBytes: number;
  bound: Bound;
  /** Hears of a failure in a request or in its body, which the SDK would wrap or swallow. */
  onFailure?(this: void, error: unknown): void;
}

/** A server can have the SDK come back for the rest of a reply as often as it likes. */
const MAX_REQUESTS = 400;
const NO_BODY = new Set([204, 205, 304]);

/** The only `fetch` that the SDK is given, so that all it sends passes the egress boundary. */
export function fetchThrough(egress: Egress, { signal, maxBytes, bound, onFailure }: FetchLimits): Fetch {
  let requests = 0;
  async function* watched(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    try {
      yield* body;
    } catch (error) {
      onFailure?.(error);
      throw error;
    }
  }

  return async (url, { method = "GET", headers, body, signal: own } = {}) => {
    try {
      if (++requests > MAX_REQUESTS) throw new McpProblem(`The server needed over ${MAX_REQUESTS} requests to answer.`);
      const reply = await egress.request({
        url,
        method,
        headers: { "user-agent": "remit", ...Object.fromEntries(new Headers(headers)) },
        body: body instanceof URLSearchParams ? body.toString() : typeof body === "string" ? body : undefined,
        signal: own ? AbortSignal.any([signal, own]) : signal,
        maxBytes,
      });
      if (reply.status < 200 || reply.status > 599) throw new McpProblem("The server's reply is not HTTP.");
      const said = bound(reply.body, reply.headers["content-type"] ?? "");
      const stream = WebStream.from(watched(said)) as ReadableStream<Uint8Array>;
      return new Response(NO_BODY.has(reply.status) ? null : stream, reply);
    } catch (error) {
      onFailure?.(error);
      throw error;
    }
  };
}

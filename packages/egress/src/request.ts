import { Agent, type Dispatcher } from "undici";
import { ACCEPT_ENCODING, decode, readLimited } from "./body.ts";
import { type Network, openSocket, secureSocket } from "./connect.ts";
import { codeOf, EgressError } from "./error.ts";
import { endToEnd } from "./headers.ts";
import { Reply } from "./reply.ts";
import { parseUrl, targetOf } from "./target.ts";

export interface EgressRequest {
  url: string | URL;
  method: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** Once it fires, the request or its body throws the signal's reason. */
  signal?: AbortSignal;
  /** The longest silence, before the headers or within the body. Five minutes by default. */
  idleTimeoutMs?: number;
  /** From the start to the last byte. Two hours by default, which the longest model reply fits into. */
  timeoutMs?: number;
  /** Counted after decompression. 64 MiB by default. */
  maxBytes?: number;
}

export interface EgressResponse {
  status: number;
  /** In lower case, and without the ones that describe the encoded bytes or the connection. */
  headers: Record<string, string>;
  /** Holds its connection until it is read to the end, a loop over it is left, or the signal fires. */
  body: AsyncIterable<Uint8Array>;
}

export function createPool(network: Network): Agent {
  return new Agent({
    connect({ protocol, host }, callback) {
      const target = targetOf(new URL(`${protocol}//${host}`));
      openSocket(network, target)
        .then((socket) => (target.secure ? secureSocket(network, socket, target) : socket))
        .then(
          (socket) => callback(null, socket),
          (error: Error) => callback(error, null),
        );
    },
  });
}

function explainFailure(error: unknown, label: string, idleTimeoutMs: number): EgressError {
  if (error instanceof EgressError) return error;
  const code = codeOf(error);
  if (code === "UND_ERR_HEADERS_TIMEOUT" || code === "UND_ERR_BODY_TIMEOUT") {
    return new EgressError("timeout", `${label} sent nothing for ${idleTimeoutMs / 1000} s. Try again later.`);
  }
  if (code === "UND_ERR_INVALID_ARG") {
    return new EgressError(
      "refused",
      `The request to ${label} has a method or header that HTTP cannot carry. Look for a line break in a key or header.`,
    );
  }
  return new EgressError("cut", `The reply from ${label} broke off or was malformed (${code}). Try again.`);
}

export async function sendRequest(pool: Dispatcher, request: EgressRequest): Promise<EgressResponse> {
  const { method, signal, idleTimeoutMs = 5 * 60_000, timeoutMs = 120 * 60_000, maxBytes = 64 * 1024 ** 2 } = request;
  signal?.throwIfAborted();
  const url = parseUrl(request.url);
  const { label } = targetOf(url);
  const options = {
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers: { ...endToEnd(request.headers ?? {}, ["host", "content-length"]), "accept-encoding": ACCEPT_ENCODING },
    body: request.body,
    headersTimeout: idleTimeoutMs,
    bodyTimeout: idleTimeoutMs,
  };

  const reply = new Reply(() => {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
  });
  const cancel = (): void => reply.cancel();
  const deadline = setTimeout(() => {
    reply.cancel(new EgressError("timeout", `${label} did not finish within ${timeoutMs / 1000} s. Try again later.`));
  }, timeoutMs).unref();
  signal?.addEventListener("abort", cancel);
  const explain = (error: unknown): unknown =>
    signal?.aborted ? signal.reason : explainFailure(error, label, idleTimeoutMs);

  try {
    pool.dispatch(options, reply);
    const { status, headers: given } = await reply.head;
    if (status >= 300 && status < 400 && status !== 304) {
      throw new EgressError("redirect", `${label} answered with a redirect (${status}). Use the address it leads to.`);
    }
    const { "content-encoding": encoding, ...headers } = endToEnd(given, ["content-length"]);
    const isEmpty = method === "HEAD" || status === 204 || status === 304 || given["content-length"] === "0";
    const decoded = isEmpty ? reply.body() : decode(reply.body(), encoding, label);
    return { status, headers, body: readLimited(decoded, { label, maxBytes, signal, explain, cancel }) };
  } catch (error) {
    cancel();
    throw explain(error);
  }
}

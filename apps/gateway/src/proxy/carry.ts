import { once } from "node:events";
// oxlint-disable-next-line no-restricted-imports -- It is given a socket from the boundary.
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { finished, pipeline } from "node:stream/promises";
import { endpointOf } from "@remit/core";
import { type Egress, endToEnd } from "@remit/egress";
import { REFUSAL_HEADER, type TunnelClient } from "./client.ts";
import type { Passage } from "./traffic.ts";

/** A connection that has been allowed and recorded. */
export interface Carriage {
  egress: Egress;
  url: URL;
  passage: Passage;
  /** Fires when it must end, for whatever reason. */
  signal: AbortSignal;
}

export async function carryTunnel({ egress, url, passage, signal }: Carriage, client: TunnelClient): Promise<void> {
  const host = await egress.connect({ ...endpointOf(url), secure: true, signal });
  const sandbox = client.accept();
  // The host is in no pipeline: one that has hung up takes no more, and what it sent before must still arrive.
  sandbox.pipe(passage.meter("sent").on("error", () => {})).pipe(host);
  const received = host.pipe(passage.meter("received"));
  host.once("close", () => host.readableEnded || received.destroy());
  try {
    await pipeline(received, sandbox, { signal });
    await finished(sandbox.unpipe().resume(), { signal });
  } finally {
    host.destroy();
    sandbox.destroy();
  }
}

/** Passes on one request as it came, with no credential of Remit's. A redirect is the program's to follow. */
export async function carryRequest(
  { egress, url, passage, signal }: Carriage,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const secure = url.protocol === "https:";
  const host = await egress.connect({ ...endpointOf(url), secure, handshake: secure, signal });
  try {
    // The header is the address's own, or a server of many sites could be asked for another.
    const headers = { ...endToEnd(incoming.headers), host: url.host };
    const path = url.pathname + url.search;
    passage.count("sent", path.length + JSON.stringify(headers).length);
    const chunked = incoming.headers["transfer-encoding"] && { "transfer-encoding": "chunked" };
    const { method } = incoming;
    const outgoing = request({ createConnection: () => host, method, path, headers: { ...headers, ...chunked } });
    const sent = passage.meter("sent").on("error", () => outgoing.destroy());
    incoming.pipe(sent).pipe(outgoing.on("error", () => {}));

    const [reply] = (await once(outgoing, "response", { signal })) as [IncomingMessage];
    const { "set-cookie": cookies, ...others } = reply.headers;
    // Node parses a status that it would throw on when asked to send it.
    const status = reply.statusCode !== undefined && reply.statusCode >= 200 ? reply.statusCode : 502;
    response.writeHead(status, { ...endToEnd(others, [REFUSAL_HEADER]), ...(cookies && { "set-cookie": cookies }) });
    response.flushHeaders();
    await pipeline(reply, passage.meter("received"), response, { signal });
  } finally {
    host.destroy();
  }
}

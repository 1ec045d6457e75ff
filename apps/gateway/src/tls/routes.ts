import type { IncomingMessage, ServerResponse } from "node:http";
import type { Platform } from "@remit/services";
import { renewCertificate } from "@remit/services/workload";
import { serveMailbox } from "./mailbox.ts";
import { type Peer, peerOf } from "./peer.ts";

/** These take no run token: a sandbox needs them before it has one, and after that has ended. */
export const PEER_ROUTES = "/remit/peer/";

async function serve(
  platform: Platform,
  peer: Peer,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "POST" || request.url !== `${PEER_ROUTES}certificate`) {
    return serveMailbox(platform, peer, request, response);
  }
  const renewed = await renewCertificate(platform, peer.id, peer.publicKey);
  if (renewed) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(renewed));
  else response.writeHead(403).end("This is not the certificate of a live run.");
}

/** Never rejects. */
export async function servePeer(platform: Platform, request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    const peer = peerOf(request);
    if (peer) await serve(platform, peer, request, response);
    else response.writeHead(403).end("This route needs a run's certificate.");
  } catch (error) {
    if (!response.destroyed) platform.log.error({ err: error }, "a sandbox's request failed");
    if (response.headersSent) response.destroy();
    else response.writeHead(503).end("The gateway failed. Try again.");
  }
}

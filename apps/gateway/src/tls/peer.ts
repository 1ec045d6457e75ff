import type { KeyObject } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { TLSSocket } from "node:tls";
import { authenticateRun, type Platform, type RunSession } from "@remit/services";
import { isTokenOf } from "@remit/services/workload";

/** Whoever has proved, in the handshake, that it holds the key of a certificate from the install's authority. */
export interface Peer {
  id: string;
  publicKey: KeyObject;
}

const isOverNetwork = ({ socket }: IncomingMessage): boolean => "encrypted" in socket;

/** Null on the socket file, which has no certificates. */
export function peerOf(request: IncomingMessage): Peer | null {
  const socket = request.socket as TLSSocket;
  const certificate = isOverNetwork(request) && socket.authorized ? socket.getPeerX509Certificate() : undefined;
  const id = /^URI:(spiffe:[^\s,"]+)$/.exec(certificate?.subjectAltName ?? "")?.[1];
  // A connection can outlast the certificate that opened it.
  return certificate && id && certificate.validToDate > new Date() ? { id, publicKey: certificate.publicKey } : null;
}

/** Null unless the token is a live run's and, over a network, comes with that run's own certificate. */
export async function authenticateRequest(
  platform: Platform,
  request: IncomingMessage,
  token: string,
  authenticate = authenticateRun,
): Promise<RunSession | null> {
  if (isOverNetwork(request) && !isTokenOf(platform.installId, peerOf(request)?.id ?? "", token)) return null;
  return authenticate(platform, token);
}

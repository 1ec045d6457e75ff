import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import type { Certified, GatewayAddress, SandboxCredential } from "@remit/contracts";
import { sendToGateway } from "../relay/gateway.ts";
import type { Dial } from "./dial.ts";

const HANDSHAKE_MS = 10_000;
const KEEP_ALIVE_MS = 30_000;
const RENEWAL_CHECK_MS = 60_000;

interface Held {
  context: SecureContext;
  serverName: string;
  certificate: X509Certificate;
}

export interface TlsGateway {
  dial: Dial;
  /** The certificate in use. */
  certificate: () => X509Certificate;
}

function hold(key: string, { cert, authority, server_name }: Certified): Held {
  const context = createSecureContext({ key, cert, ca: authority, minVersion: "TLSv1.3" });
  return { context, serverName: server_name, certificate: new X509Certificate(cert) };
}

async function handshake(host: string, port: number, held: Held, gatewayId: string): Promise<TLSSocket> {
  const socket = connect({
    host,
    port,
    secureContext: held.context,
    servername: held.serverName,
    rejectUnauthorized: true,
    // Every run has a certificate from the same authority.
    checkServerIdentity: (_name, { subjectaltname }) =>
      subjectaltname === `URI:${gatewayId}` ? undefined : new Error("The certificate is not the gateway's."),
  }).on("error", () => {});
  socket.allowHalfOpen = true;
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) });
    return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Reaches the gateway by mutual TLS. From half its life on, the certificate is renewed, until `stop` fires. */
export function dialTls(
  { hosts, port }: GatewayAddress,
  credential: SandboxCredential,
  stop?: AbortSignal,
): TlsGateway {
  let held = hold(credential.key, credential);

  const dial: Dial = async () => {
    let failure: unknown = new Error("The gateway has no address.");
    for (const host of hosts) {
      try {
        return await handshake(host, port, held, credential.gateway_id);
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  };

  async function renewIfDue(): Promise<void> {
    const { validFromDate: from, validToDate: to } = held.certificate;
    if (Date.now() < (from.getTime() + to.getTime()) / 2) return;
    const signal = AbortSignal.timeout(RENEWAL_CHECK_MS);
    const reply = await sendToGateway(dial, { method: "POST", path: "/remit/peer/certificate", signal });
    if (reply.statusCode === 200) held = hold(credential.key, (await json(reply)) as Certified);
    else reply.resume();
  }

  void (async () => {
    while (!stop?.aborted) {
      // There are twelve hours in which to try again.
      await renewIfDue().catch(() => {});
      await sleep(RENEWAL_CHECK_MS, undefined, { ref: false, signal: stop }).catch(() => {});
    }
  })();

  return { dial, certificate: () => held.certificate };
}

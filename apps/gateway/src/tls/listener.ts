import { constants } from "node:crypto";
import { once } from "node:events";
import type { Server as HttpServer } from "node:http";
// oxlint-disable-next-line no-restricted-imports -- It only listens.
import { createServer as createTcpServer, type Server } from "node:net";
// oxlint-disable-next-line no-restricted-imports -- It only listens.
import { createSecureContext, createServer, type SecureContext, type SecureContextOptions } from "node:tls";
import type { Platform } from "@remit/services";
import { createContexts } from "./contexts.ts";

const HANDSHAKE_MS = 10_000;
const REFRESH_MS = 60_000;
const KEEP_ALIVE_MS = 30_000;
/** A session that was resumed would skip the check of its certificate's authority. */
const NO_RESUMING = { secureOptions: constants.SSL_OP_NO_TICKET };

async function listen(server: Server, host: string, port: number, setting: string): Promise<void> {
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`The gateway cannot listen on ${host}, port ${port} (${code}). Correct ${setting}.`);
  });
}

/** If the settings ask for it, gives `server` the connections of a mutual TLS listener too. Call the result to end that. */
export async function listenWithTls(server: HttpServer, platform: Platform): Promise<() => void> {
  const { listen: at, canaryPort } = platform.settings.gateway;
  if (!at) return () => {};
  const contexts = createContexts(platform);
  const prepared = new WeakMap<SecureContextOptions, SecureContext>();
  const complain = (error: unknown): void => platform.log.error({ err: error }, "the TLS listener failed");

  async function contextFor(serverName: string): Promise<SecureContext> {
    const options = await contexts(serverName);
    const context = prepared.get(options) ?? createSecureContext(options);
    prepared.set(options, context);
    return context;
  }

  const listener = createServer({
    ...(await contexts()),
    ...NO_RESUMING,
    requestCert: true,
    rejectUnauthorized: true,
    handshakeTimeout: HANDSHAKE_MS,
    allowHalfOpen: true,
    noDelay: true,
    // A node that is lost closes nothing.
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
    SNICallback(serverName, done) {
      contextFor(serverName).then(
        (context) => done(null, context),
        (error: Error) => {
          complain(error);
          done(error);
        },
      );
    },
  })
    .on("secureConnection", (socket) => server.emit("connection", socket))
    .on("tlsClientError", (_error, socket) => socket.destroy());
  const canary = createTcpServer((socket) => socket.destroy());

  // First, so that whoever the listener answers knows that the canary listens too.
  if (canaryPort) await listen(canary, at.host, canaryPort, "REMIT_GATEWAY_CANARY_PORT");
  await listen(listener, at.host, at.port, "REMIT_GATEWAY_LISTEN").catch((error: unknown) => {
    canary.close();
    throw error;
  });
  for (const one of [listener, canary]) one.on("error", complain);

  // For a client that names no authority.
  const refresh = setInterval(() => {
    contexts().then((options) => listener.setSecureContext({ ...options, ...NO_RESUMING }), complain);
  }, REFRESH_MS).unref();

  return () => {
    clearInterval(refresh);
    listener.close();
    canary.close();
  };
}

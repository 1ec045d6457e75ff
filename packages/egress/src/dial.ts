import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext } from "node:tls";
import { codeOf } from "./error.ts";

export type Resolve = (host: string) => Promise<string[]>;
/** Gives up, and closes its socket, when the signal fires before it has connected. */
export type Dial = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;
export type Attempt = (signal: AbortSignal) => Promise<Socket>;

export const CONNECT_MS = 15_000;
/** RFC 8305: how long an address may keep quiet before the next one is tried beside it. */
const STAGGER_MS = 250;

export const systemResolve: Resolve = async (host) => (await lookup(host, { all: true })).map(({ address }) => address);

async function awaitReady<T extends Socket>(socket: T, event: string, signal: AbortSignal): Promise<T> {
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export const systemDial: Dial = (host, port, signal) =>
  awaitReady(connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 }), "connect", signal);

/** Checks the certificate against `host`. A failure closes the socket. */
export async function startTls(
  socket: Socket,
  host: string,
  secureContext: SecureContext | undefined,
  signal: AbortSignal,
): Promise<Socket> {
  const servername = isIP(host) === 0 ? host : undefined;
  const options = { socket, host, servername, secureContext, ALPNProtocols: ["http/1.1"], rejectUnauthorized: true };
  return awaitReady(connectTls(options), "secureConnect", signal).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
}

/** The first to connect, or the first one's failure. */
export async function firstToConnect(attempts: Attempt[], stop?: AbortSignal): Promise<Socket> {
  const over = new AbortController();
  const deadline = setTimeout(() => over.abort(), CONNECT_MS);
  const signal = stop ? AbortSignal.any([over.signal, stop]) : over.signal;
  const started: Promise<Socket>[] = [];
  for (const attempt of attempts) {
    const connecting = attempt(signal).then((socket) => {
      if (signal.aborted) {
        socket.destroy();
        throw new Error("Another address answered first.");
      }
      over.abort();
      return socket;
    });
    started.push(connecting);
    await new Promise((next) => {
      const timer = setTimeout(next, STAGGER_MS);
      void Promise.allSettled([connecting]).then(() => next(clearTimeout(timer)));
    });
    if (signal.aborted) break;
  }
  try {
    return await Promise.any(started);
  } catch (error) {
    throw (error as AggregateError).errors[0];
  } finally {
    clearTimeout(deadline);
  }
}

export function whyFailed(error: unknown): string {
  const code = codeOf(error);
  return code === "ABORT_ERR" ? `no answer in ${CONNECT_MS / 1000} s` : code;
}

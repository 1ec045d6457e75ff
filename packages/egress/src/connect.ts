import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { codeOf, EgressError } from "./error.ts";
import { admit, type Rules } from "./rules.ts";
import type { Target } from "./target.ts";

export type Resolve = (host: string) => Promise<string[]>;
/** Gives up, and closes its socket, when the signal fires before it has connected. */
export type Dial = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;

export interface Network {
  rules: Rules;
  resolve: Resolve;
  dial: Dial;
}

const CONNECT_MS = 15_000;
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

async function addressesOf(resolve: Resolve, { host }: Target): Promise<string[]> {
  if (isIP(host) !== 0) return [host];
  const unresolved = (why: string): EgressError =>
    new EgressError("unresolved", `The name ${host} could not be resolved (${why}). Check its spelling, and DNS.`);
  const addresses = await resolve(host).catch((error: unknown) => Promise.reject(unresolved(codeOf(error))));
  if (addresses.length === 0) throw unresolved("no address");
  return addresses;
}

async function dialAny(dial: Dial, addresses: string[], port: number): Promise<Socket> {
  const decided = new AbortController();
  const signal = AbortSignal.any([decided.signal, AbortSignal.timeout(CONNECT_MS)]);
  const attempts: Promise<Socket>[] = [];
  for (const address of addresses) {
    if (signal.aborted) break;
    const attempt = dial(address, port, signal).then((socket) => {
      if (decided.signal.aborted) {
        socket.destroy();
        throw new Error("Another address answered first.");
      }
      decided.abort();
      return socket;
    });
    attempts.push(attempt);
    await new Promise((next) => {
      const timer = setTimeout(next, STAGGER_MS);
      void Promise.allSettled([attempt]).then(() => next(clearTimeout(timer)));
    });
  }
  return Promise.any(attempts);
}

function whyFailed(error: unknown): string {
  const code = codeOf(error instanceof AggregateError ? error.errors[0] : error);
  return code === "ABORT_ERR" ? `no answer in ${CONNECT_MS / 1000} s` : code;
}

/** Resolves once and dials only what it checked, so a second DNS answer has nothing to change. */
export async function openSocket({ rules, resolve, dial }: Network, target: Target): Promise<Socket> {
  const addresses = (await addressesOf(resolve, target)).map((address) => admit(rules, target, address));
  return dialAny(dial, addresses, target.port).catch((error: unknown) => {
    throw new EgressError(
      "unreachable",
      `${target.label} could not be reached (${whyFailed(error)}). Check the address, and that the service is running.`,
    );
  });
}

export async function secureSocket(socket: Socket, { host, label }: Target): Promise<Socket> {
  const servername = isIP(host) === 0 ? host : undefined;
  const secured = connectTls({ socket, host, servername, ALPNProtocols: ["http/1.1"], rejectUnauthorized: true });
  return awaitReady(secured, "secureConnect", AbortSignal.timeout(CONNECT_MS)).catch((error: unknown) => {
    socket.destroy();
    throw new EgressError(
      "unreachable",
      `No TLS connection could be made to ${label} (${whyFailed(error)}). Check that it serves https:// with a ` +
        "certificate for that name. The operator can trust a private authority with NODE_EXTRA_CA_CERTS.",
    );
  });
}

import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { RegistryAccess } from "@remit/services/dependencies";
import type { Carriage } from "../proxy/carry.ts";
import { Cut } from "../proxy/traffic.ts";
import { createMask } from "./mask.ts";

const MAX_REPLY_BYTES = 2 * 2 ** 30;
const REPLY_MS = 15 * 60_000;
const SILENCE_MS = 60_000;

// Any other could change the method, name another site, or fetch an echo of the credential in pieces, as Range would.
const ASKED = ["accept", "user-agent", "if-none-match", "if-modified-since"];
const ANSWERED = ["content-type", "etag", "last-modified", "cache-control", "retry-after"];

function only(names: string[], headers: Record<string, unknown>): [string, string][] {
  return names.flatMap((name) => (typeof headers[name] === "string" ? [[name, headers[name]]] : []));
}

/** Reads from a registry with its credential, and gives the sandbox the reply without it. */
export async function readRegistry(
  { egress, url, passage, signal }: Carriage,
  { name, headers, secrets }: RegistryAccess & { name: string },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const asked = Object.fromEntries(only(ASKED, request.headers));
  passage.count("sent", url.href.length + JSON.stringify(asked).length);
  const reply = await egress.request({
    url,
    method: request.method ?? "GET",
    headers: { ...asked, ...headers },
    signal,
    maxBytes: MAX_REPLY_BYTES,
    timeoutMs: REPLY_MS,
    idleTimeoutMs: SILENCE_MS,
  });
  if (reply.status === 401) {
    throw new Cut(`The registry refused the credential of the connection ${name} (401). Ask an admin to test it.`);
  }
  const mask = createMask(secrets);
  const answered = only(ANSWERED, reply.headers).map(([header, value]) => [header, mask.text(value)]);
  response.writeHead(reply.status, Object.fromEntries(answered));
  await pipeline(reply.body, mask.stream, passage.meter("received"), response, { signal });
}

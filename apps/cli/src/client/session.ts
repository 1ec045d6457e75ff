import { type Client, createClient, fetchMe } from "@remit/contracts";
import { loopbackUrl, readOrigin, readPort } from "../settings.ts";

export interface Session {
  client: Client;
  /** The path of a page of the organisation, such as `runs/<id>`. */
  path(page: string): string;
  link(page: string): string;
}

export class Unreachable extends Error {}

async function reach(url: string, init: RequestInit): Promise<Response> {
  // Following a redirect would send a connection's secret to wherever it points.
  return fetch(url, { ...init, redirect: "error" }).catch((error: Error & { cause?: NodeJS.ErrnoException }) => {
    if (init.signal?.aborted) throw error;
    const why = error.cause?.code ?? error.cause?.message ?? error.message;
    throw new Unreachable(
      `Remit does not answer at ${new URL(url).origin} (${why}). Start it with \`remit up\`, or set REMIT_URL.`,
    );
  });
}

export async function openSession(url: string, token: string): Promise<Session> {
  const options = { url, token, fetch: reach };
  const org = (await fetchMe(options)).organisations[0]?.slug;
  if (!org) throw new Error("REMIT_TOKEN belongs to no organisation. Ask an admin for a new token.");
  const path = (page: string): string => `/${org}/${page}`;
  return { client: createClient({ ...options, org }), path, link: (page) => url + path(page) };
}

export function connect(): Promise<Session> {
  const token = process.env.REMIT_TOKEN?.trim();
  if (!token) {
    throw new Error(
      "REMIT_TOKEN is not set. On the host, `remit admin bootstrap --org SLUG --email ADDRESS` gives you a token.",
    );
  }
  // Otherwise fetch refuses the header, and quotes it in its error.
  if (!/^[\x21-\x7e]+$/.test(token)) throw new Error("REMIT_TOKEN holds more than a token. Copy it again.");
  return openSession(readOrigin("REMIT_URL") ?? loopbackUrl(readPort()), token);
}

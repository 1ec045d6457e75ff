import { unescape } from "node:querystring";
import { RemitError, type Route, text } from "@remit/contracts";

const MAX_JSON_BYTES = 8 * 2 ** 20;
export const MAX_AUTH_BYTES = 16 * 2 ** 10;

export function hasBody({ method }: Pick<Route, "method">): boolean {
  return method !== "GET" && method !== "DELETE";
}

export async function readBytes(request: Request, maxBytes: number): Promise<Buffer> {
  const tooLarge = new RemitError("too_large", `The request's body is over ${maxBytes / 2 ** 10} KiB.`);
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readBody(request: Request, maxBytes: number): Promise<string> {
  const bytes = await readBytes(request, maxBytes);
  try {
    // This drops a byte-order mark too.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new RemitError("invalid_input", "The request's body is not UTF-8.");
  }
}

export async function readObject(request: Request, maxBytes = MAX_JSON_BYTES): Promise<object> {
  const body = await readBody(request, maxBytes);
  let value: unknown;
  try {
    value = JSON.parse(body.trim() || "{}");
  } catch {
    // The parser's message quotes the body, which may hold a secret.
    throw new RemitError("invalid_input", "The request's body is not JSON.");
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  throw new RemitError("invalid_input", "The request's body must be a JSON object.");
}

/** Gathers an operation's one input from the path, and from the query or the body. */
export async function readInput(route: Route, request: Request, fromPath: Record<string, string>): Promise<object> {
  if (route.takes) return { body: request.body ?? undefined, ...fromPath };
  if (hasBody(route)) {
    const body: Record<string, unknown> = { ...(await readObject(request)) };
    const clash = Object.keys(fromPath).find((key) => key in body && body[key] !== fromPath[key]);
    if (clash) throw new RemitError("invalid_input", `${clash}: differs between the path and the body.`);
    return { ...body, ...fromPath };
  }
  const resumed = route.gives === "text/event-stream" && request.headers.get("last-event-id");
  return { ...Object.fromEntries(new URL(request.url).searchParams), ...(resumed && { after: resumed }), ...fromPath };
}

const Reason = text(500).trim();

/** A header holds only ASCII, so this one is percent-encoded. Plain words pass as they are. */
export function readReason(headers: Headers): string | undefined {
  const header = headers.get("remit-reason");
  if (header === null) return undefined;
  const reason = Reason.safeParse(unescape(header));
  if (reason.success) return reason.data;
  throw new RemitError("invalid_input", "Remit-Reason must be text of at most 500 characters.");
}

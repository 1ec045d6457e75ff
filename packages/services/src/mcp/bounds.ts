import { readToolResult } from "@remit/core";
import { McpProblem } from "./problem.ts";

// The SDK checks all that a server says on the thread that serves every tenant, and a fault costs it far more than its
// bytes: a megabyte of them would take seconds. So their number is bounded here, before it sees them.

const MAX_EVENTS = 5000;
const MAX_VALUES = 100_000;
const MAX_PARTS = 10_000;
const COMMA = 0x2c;
const EVENT_END = /\n\r?\n|\r\r/g;

type Body = AsyncIterable<Uint8Array>;

/** Passes on a reply's body, and throws McpProblem once it has held too much. */
export type Bound = (body: Body, type: string) => Body;

/** For an authorisation server's documents, which are small. Every part but the first follows a comma. */
export async function* countingParts(body: Body): Body {
  let parts = 0;
  for await (const chunk of body) {
    parts += chunk.filter((byte) => byte === COMMA).length;
    if (parts > MAX_PARTS) throw new McpProblem("The authorisation server sent a document with too many parts.");
    yield chunk;
  }
}

/** For all the replies of one link. */
export function countingMessages(): Bound {
  let events = 0;
  return async function* (body, type) {
    const decoder = new TextDecoder();
    const isStream = /^\s*text\/event-stream/i.test(type);
    let first: string | undefined;
    for await (const chunk of body) {
      const text = decoder.decode(chunk, { stream: true });
      first ??= text.trimStart()[0];
      if (isStream) events += text.match(EVENT_END)?.length ?? 0;
      if (events > MAX_EVENTS) throw new McpProblem(`The server sent over ${MAX_EVENTS} events.`);
      if (first === "[" && /json/i.test(type)) throw new McpProblem("The server answered one request with a list.");
      yield chunk;
    }
  };
}

export function hasTooManyValues(message: object): boolean {
  const all: unknown[] = [message];
  for (const value of all) {
    if (typeof value !== "object" || value === null) continue;
    const parts = Object.values(value);
    if (all.length + parts.length > MAX_VALUES) return true;
    for (const part of parts) all.push(part);
  }
  return false;
}

/** A tool's result as the one text that the model gets. The SDK would refuse all of it for one block of a new kind. */
export function flattened(result: Record<string, unknown>): Record<string, unknown> {
  const { content, structuredContent, ...rest } = result;
  if (content === undefined && structuredContent === undefined) return result;
  const { text, isError } = readToolResult(result);
  return { ...rest, content: [{ type: "text", text }], isError };
}

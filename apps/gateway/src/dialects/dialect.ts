import type { IncomingHttpHeaders } from "node:http";
import type { RunSpec, TokenUsage } from "@remit/contracts";
import type { EnvelopeKeys } from "@remit/core";
import type { ModelReply, ModelRequest, Stubs } from "@remit/services";
import type { StubbedHistory } from "./calls.ts";
import type { Fields } from "./json.ts";

/** A request that the facade will not pass on. The message says what in it is not allowed. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

/** A reply that is not whole or not understood. None of its calls is released. */
export class BadReply extends Error {
  override readonly name = "BadReply";
  /** An upper bound of what it used, where one is known. */
  readonly usage: TokenUsage | null;
  /** The provider's own report of a failure within a stream, to be passed on. It holds no output. */
  readonly event: string | null;

  constructor(message: string, usage: TokenUsage | null = null, event: string | null = null) {
    super(message);
    this.usage = usage;
    this.event = event;
  }
}

/** Reads a reply that has come to its end. If it is unusable, it costs what it reports and not its reservation. */
export function costing<Result>(usage: TokenUsage | null, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof BadReply && !error.usage ? new BadReply(error.message, usage, error.event) : error;
  }
}

export interface Incoming {
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Is told, before the body is parsed, how much more memory that will take. It may throw. */
  weigh?(this: void, bytes: number): void;
}

export interface Outgoing {
  /** Below the connection's address. */
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** A request that has passed the allow-list. */
export interface CheckedRequest extends StubbedHistory {
  stream: boolean;
  /** Whether the reply was cut by an output limit that the caller never set, and so cannot go on from. */
  isCutUnasked(reply: ModelReply): boolean;
  /** Call it once, after `restore`. With `keys` it also puts the task and the results in envelopes. */
  measure(keys?: EnvelopeKeys | null): Omit<ModelRequest, "id" | "bodyDigest" | "stubbed">;
  toProvider(maxOutput: number, secret: string): Outgoing;
}

export interface StreamReader {
  /** Takes the data of one event, and gives it back as an event if it may go on before the gate has decided. */
  push(data: string): string | null;
  /** Throws BadReply unless the reply is whole. */
  finish(): ModelReply;
}

export type FaultKind =
  | "unauthenticated"
  | "refused"
  | "not_found"
  | "too_large"
  | "busy"
  | "budget"
  | "provider"
  | "internal";

/** One provider's wire format. The facade knows nothing of any. */
export interface Dialect {
  serves(url: string): boolean;
  /** Throws Refusal. `extra` is what the operator has added to the allow-list. */
  check(request: Incoming, spec: RunSpec, extra: readonly string[]): CheckedRequest;
  /** Both leave out of a reply what the allow-list would refuse when the harness sends it back. */
  readStream(extra?: readonly string[]): StreamReader;
  readWhole(body: string, extra?: readonly string[]): ModelReply;
  /** The events that a provider would have streamed in place of a whole reply. Throws BadReply. */
  asEvents(body: string): Fields[];
  /** Every event of a stored reply. It begins with those that `push` gave, so a count of them resumes it. */
  renderStream(stored: unknown, stubs: Stubs): string[];
  renderWhole(stored: unknown, stubs: Stubs): string;
  /** What to check when the provider answers 404. */
  addressHint: string;
  fault(kind: FaultKind, message: string): { status: number; body: string; event: string };
}

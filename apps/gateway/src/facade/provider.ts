import { text as readText } from "node:stream/consumers";
import { NO_USAGE } from "@remit/core";
import { type Egress, EgressError, type EgressResponse } from "@remit/egress";
import { type ModelFailure, type ModelReply, ownHeaders, type RunSession } from "@remit/services";
import { BadReply, type CheckedRequest, type Dialect } from "../dialects/dialect.ts";
import { describeError, parseFields } from "../dialects/json.ts";
import type { Channel } from "./channel.ts";
import { withRetryAfter } from "./retry.ts";
import { readStreamed } from "./streamed.ts";

/** One request on its way through the facade. */
export interface Exchange {
  id: string;
  session: RunSession;
  dialect: Dialect;
  request: CheckedRequest;
  /** What the operator has added to the allow-list. */
  extra: readonly string[];
  channel: Channel;
}

export type ProviderResult =
  | { reply: ModelReply }
  /** `refusal` and `event` are the provider's own error, before a stream or within it, to be passed on as it is. */
  | {
      failure: ModelFailure;
      refusal?: { status: number; body: string; headers: Record<string, string> };
      event?: string;
    };

const MAX_REPLY_BYTES = 32 * 2 ** 20;
/** An unstreamed reply is silent until it is whole. */
const IDLE_MS = { stream: 5 * 60_000, whole: 15 * 60_000 };
const ERROR_HEADERS = ["retry-after", "retry-after-ms", "request-id", "x-request-id", "x-should-retry"];

async function readRefusal(
  { dialect, session }: Exchange,
  { status, headers, body }: EgressResponse,
): Promise<ProviderResult> {
  // Some providers quote the key that they refuse.
  const said = session.redactor.text(await readText(body).catch(() => ""));
  const passed = Object.entries(headers).filter(([name]) => ERROR_HEADERS.includes(name));
  const redacted = Object.fromEntries(passed.map(([name, value]) => [name, session.redactor.text(value)]));
  const refusal = { status, body: said, headers: withRetryAfter(status, redacted, said) };
  const cause = `(${status}, ${describeError(parseFields(said)?.error)})`;
  const hint = status === 404 ? ` ${dialect.addressHint}` : "";
  if (status !== 401 && status !== 403) {
    return {
      refusal,
      failure: { status, usage: NO_USAGE, message: `The model provider answered with an error ${cause}.${hint}` },
    };
  }
  const message = `The model provider refused the connection's key ${cause}. Give the connection a valid key.`;
  return { refusal, failure: { status, usage: NO_USAGE, message, fatal: "model_key_refused" } };
}

function failureOf(error: unknown): ModelFailure {
  if (error instanceof BadReply)
    return { status: null, usage: error.usage, message: `The model's reply cannot be used: ${error.message}.` };
  if (!(error instanceof EgressError)) throw error;
  if (error.code === "cut" || error.code === "timeout" || error.code === "too_large") {
    return { status: null, usage: null, message: `The model's reply was cut. ${error.message}` };
  }
  const failure = { status: null, usage: NO_USAGE, message: `The model provider was not reached. ${error.message}` };
  return error.code === "refused" || error.code === "redirect" ? { ...failure, fatal: "model_failed" } : failure;
}

/** Calls the model with the real key, passing on at once whatever comes before its first tool call. */
export async function callProvider(egress: Egress, exchange: Exchange, maxOutput: number): Promise<ProviderResult> {
  const { session, dialect, request, extra, channel } = exchange;
  const { credential, spec, scrub } = session;
  const { path, headers, body } = request.toProvider(maxOutput, credential.secret);
  try {
    const response = await egress.request({
      url: spec.model.base_url + path,
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "remit", ...headers, ...ownHeaders(credential) },
      body,
      signal: channel.signal,
      idleTimeoutMs: request.stream ? IDLE_MS.stream : IDLE_MS.whole,
      maxBytes: MAX_REPLY_BYTES,
    });
    if (response.status >= 400) return await readRefusal(exchange, response);
    if (!request.stream) return { reply: dialect.readWhole(scrub(await readText(response.body)), extra) };
    return {
      reply: await readStreamed(response.body, { dialect, extra, scrub, pass: (event) => channel.pass(event) }),
    };
  } catch (error) {
    channel.signal.throwIfAborted();
    const event = error instanceof BadReply && error.event ? session.redactor.exact(error.event) : undefined;
    return { failure: failureOf(error), event };
  }
}

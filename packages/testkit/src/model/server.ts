import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { anthropicDialect } from "./anthropic/dialect.ts";
import type { Dialect } from "./dialect.ts";
import { readThrough } from "./envelopes.ts";
import { openaiDialect } from "./openai/dialect.ts";
import type { Answer, ProviderError, RequestBody, Script } from "./script.ts";

export interface ModelRequest {
  headers: IncomingHttpHeaders;
  body: RequestBody;
  /** Why the request was refused before the script saw it, or how the script itself failed. */
  refusal: string | null;
}

export interface ScriptedModel {
  /** The base URL for Anthropic's dialect. OpenAI's is this with `/v1`. */
  url: string;
  port: number;
  requests: ModelRequest[];
  close(): Promise<void>;
}

export interface ScriptedModelOptions {
  key: string;
  script: Script;
  port?: number;
}

function sendError(response: ServerResponse, dialect: Dialect, error: ProviderError): void {
  response.writeHead(error.status, { "content-type": "application/json", ...error.headers });
  response.end(JSON.stringify(dialect.errorBody(error)));
}

/** Ending the socket, and not the reply, delivers what was written and leaves the HTTP message unfinished. */
function cut(response: ServerResponse): void {
  response.flushHeaders();
  response.write("", () => response.socket?.destroySoon());
}

type Delivery = Pick<Answer, "cutAfter" | "encoding">;

/** A reply that will be cut is flushed but not finished, so what was sent of it can be read. */
function compress(text: string, { encoding, cutAfter }: Delivery): Buffer {
  const whole = cutAfter === undefined;
  if (encoding === "gzip") return gzipSync(text, whole ? {} : { finishFlush: constants.Z_SYNC_FLUSH });
  return brotliCompressSync(text, whole ? {} : { finishFlush: constants.BROTLI_OPERATION_FLUSH });
}

function send(response: ServerResponse, type: string, chunks: string[], delivery: Delivery): void {
  const { encoding, cutAfter } = delivery;
  response.writeHead(200, { "content-type": type, ...(encoding && { "content-encoding": encoding }) });
  for (const chunk of encoding ? [compress(chunks.join(""), delivery)] : chunks) response.write(chunk);
  if (cutAfter === undefined) response.end();
  else cut(response);
}

function sendEvents(response: ServerResponse, events: object[], delivery: Delivery = {}): void {
  const chunks = events
    .slice(0, delivery.cutAfter)
    .map((event) => `event: ${String(Reflect.get(event, "type"))}\ndata: ${JSON.stringify(event)}\n\n`);
  send(response, "text/event-stream; charset=utf-8", chunks, delivery);
}

function sendWhole(response: ServerResponse, whole: object, delivery: Delivery): void {
  const text = JSON.stringify(whole);
  send(
    response,
    "application/json",
    [delivery.cutAfter === undefined ? text : text.slice(0, text.length >> 1)],
    delivery,
  );
}

async function play(script: Script, dialect: Dialect, request: ModelRequest, response: ServerResponse): Promise<void> {
  const { headers, body } = request;
  const reply = await script(readThrough(dialect.turn(headers, body)));
  if ("error" in reply) return sendError(response, dialect, reply.error);
  if ("events" in reply) {
    dialect.remember(body, reply.events);
    return sendEvents(response, reply.events);
  }
  const { whole, events } = dialect.answer(body, reply);
  if (body.stream) sendEvents(response, events, reply);
  else sendWhole(response, whole, reply);
}

/** A model provider on loopback whose replies come from a script. */
export async function startScriptedModel({ key, script, port = 0 }: ScriptedModelOptions): Promise<ScriptedModel> {
  const dialects: [Dialect, ...Dialect[]] = [anthropicDialect(key), openaiDialect(key)];
  const requests: ModelRequest[] = [];

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method, url = "" } = incoming;
    const body = await json(incoming).catch(() => null);
    const found = method === "POST" ? dialects.find(({ path }) => path === url.split("?")[0]) : undefined;
    const dialect = found ?? dialects[0];
    const refusal = found
      ? found.refuse(headers, body)
      : { status: 404, type: "not_found_error", message: `There is no ${method} ${url}` };
    const request = { headers, body: body as RequestBody, refusal: refusal?.message ?? null };
    requests.push(request);
    if (refusal) return sendError(response, dialect, refusal);
    await play(script, dialect, request, response).catch((error: unknown) => {
      request.refusal = `The script failed: ${String(error)}`;
      // A 400 is not retried, so a broken script fails its test at once.
      if (response.headersSent) response.destroy();
      else sendError(response, dialect, { status: 400, type: "invalid_request_error", message: request.refusal });
    });
  }

  const server = createServer((incoming, response) => void handle(incoming, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `http://127.0.0.1:${bound}`,
    port: bound,
    requests,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

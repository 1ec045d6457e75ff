import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { socketPath } from "../../src/index.ts";

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
}

export interface ModelRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: {
    model: string;
    stream?: boolean;
    max_tokens: number;
    thinking?: unknown;
    system: Block[];
    tools: { name: string; input_schema: Record<string, unknown> }[];
    messages: { role: string; content: string | Block[] }[];
  };
}

export type Handler = (request: ModelRequest, response: ServerResponse) => void;

let calls = 0;
export const say = (text: string): Block => ({ type: "text", text });
export const call = (name: string, input: unknown): Block => ({
  type: "tool_use",
  id: `toolu_${++calls}`,
  name,
  input,
});
export const bash = (command: string) => call("Bash", { command });

const stopReason = (content: Block[]) => (content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn");

function message(model: string, content: Block[]) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  return { id: `msg_${++calls}`, type: "message", role: "assistant", model, content, usage };
}

/** A reply as the gateway streams it, each event with its id. */
export function events(model: string, content: Block[]): string[] {
  return [
    { type: "message_start", message: message(model, []) },
    ...content.flatMap((block, index) => [
      {
        type: "content_block_start",
        index,
        content_block: block.type === "text" ? say("") : { ...block, input: {} },
      },
      {
        type: "content_block_delta",
        index,
        delta:
          block.type === "text"
            ? { type: "text_delta", text: block.text }
            : { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: stopReason(content) }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ].map((event, index) => `id: ${index + 1}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

export function reply({ body }: ModelRequest, response: ServerResponse, content: Block[]) {
  response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
  if (body.stream) response.end(events(body.model, content).join(""));
  else response.end(JSON.stringify({ ...message(body.model, content), stop_reason: stopReason(content) }));
}

export const turnOf = ({ body }: ModelRequest) => body.messages.filter(({ role }) => role === "assistant").length;

/** Makes the given calls, one a turn, and then says "Done." */
export function script(...turns: Block[]): Handler {
  return (request, response) => reply(request, response, [turns[turnOf(request)] ?? say("Done.")]);
}

/** The text of every tool result in a request, in order, without the harness's own reminders. */
export function results(request: ModelRequest | undefined): string[] {
  return (request?.body.messages ?? [])
    .flatMap(({ content }) => (typeof content === "string" ? [] : content))
    .filter(({ type }) => type === "tool_result")
    .map(({ content = "" }) => (typeof content === "string" ? content : content.map(({ text }) => text).join("")))
    .map((text) => text.replace(/<system-reminder>.*?<\/system-reminder>/gs, "").trim());
}

export async function startGateway(socketDir: string, handler: Handler) {
  mkdirSync(socketDir, { recursive: true, mode: 0o700 });
  const requests: ModelRequest[] = [];
  const server = createServer((incoming, response) => {
    if (!incoming.url?.startsWith("/v1/messages")) return void response.writeHead(404).end();
    void json(incoming).then((body) => {
      const request = { method: incoming.method, path: incoming.url, headers: incoming.headers, body } as ModelRequest;
      requests.push(request);
      handler(request, response);
    });
  });
  const socket = socketPath(socketDir, "gateway.sock");
  await once(server.listen(socket.path), "listening");
  chmodSync(socket.path, 0o666);
  const close = () => {
    server.close().closeAllConnections();
    socket.release();
  };
  return { requests, close };
}

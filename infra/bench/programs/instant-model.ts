import { createServer } from "node:http";
import "./listen.ts";

// Answers each Messages request at once with a sentence and one tool call. It parses nothing, to cost the least it can.

const WORDS = "The total leaves out the count of each item, so I will look at where it is used.".split(/(?<= )/);
const usage = { input_tokens: 400, cache_read_input_tokens: 25_000, cache_creation_input_tokens: 0, output_tokens: 60 };
let made = 0;

function reply(): { whole: object; events: { type: string }[] } {
  const input = { command: `cd src && grep -n total cart-${++made}.js | head -20` };
  const call = { type: "tool_use", id: `toolu_${made}`, name: "Bash", input };
  const head = { id: `msg_${made}`, type: "message", role: "assistant", model: "claude-sonnet-4-5", usage };
  const block = (index: number, content_block: object, deltas: object[]): { type: string }[] =>
    [
      { type: "content_block_start", content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", delta })),
      { type: "content_block_stop" },
    ].map((event) => ({ ...event, index }));
  const text = WORDS.map((word) => ({ type: "text_delta", text: word }));
  const json = [{ type: "input_json_delta", partial_json: JSON.stringify(input) }];
  const events = [
    { type: "message_start", message: { ...head, content: [] } },
    ...block(0, { type: "text", text: "" }, text),
    ...block(1, { ...call, input: {} }, json),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
    { type: "message_stop" },
  ];
  return {
    whole: { ...head, content: [{ type: "text", text: WORDS.join("") }, call], stop_reason: "tool_use" },
    events,
  };
}

createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const { whole, events } = reply();
    if (!Buffer.concat(chunks).includes('"stream":true'))
      return void response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
}).listen();

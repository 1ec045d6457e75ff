import { Agent, request, type RequestOptions } from "node:http";

export const MODEL = "claude-sonnet-4-5";
export const MODEL_KEY = "a-key-for-the-model-on-loopback";
const REQUEST_BYTES = 100_000;
const MOST_ADDED = 10;
const CALL_ID = /"id":"(toolu_\d+)","name":"Bash"/;

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");
const prose = (count: number): string =>
  lines(count, (at) => `${at}. Read a file before you change it, and say "done" only once its tests pass.`);
const code = (count: number): string =>
  lines(count, (at) => `${at}:\tconst total${at} = items.reduce((sum, item) => sum + item["price"], 0);`);

const TOOLS = Array.from({ length: 16 }, (_, at) => ({
  name: at === 0 ? "Bash" : `Tool${at}`,
  description: prose(20),
  input_schema: {
    type: "object",
    properties: Object.fromEntries(
      ["command", "path", "pattern", "limit"].map((name) => [name, { type: "string", description: prose(1) }]),
    ),
    required: ["command"],
  },
}));

function turn(id: string, output: string): object[] {
  const call = { type: "tool_use", id, name: "Bash", input: { command: "grep -rn total src" } };
  return [
    { role: "assistant", content: [{ type: "text", text: "I will look at the next file." }, call] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
  ];
}

/** A conversation begins at 100 KB, or at 3 KB if it is light. */
interface Kind {
  stream: boolean;
  light: boolean;
}

const CLOSING = "]}";

/** Shaped like a harness's request, part way through its work: instructions, tools and turns. It is left open for more. */
function openingOf({ stream, light }: Kind): Buffer {
  const messages: object[] = [{ role: "user", content: [{ type: "text", text: "Fix the totals." }] }];
  const system = [{ type: "text", text: prose(light ? 5 : 150), cache_control: { type: "ephemeral" } }];
  const body = { model: MODEL, max_tokens: 8000, stream, system, tools: light ? TOOLS.slice(0, 1) : TOOLS, messages };
  while (!light && JSON.stringify(body).length < REQUEST_BYTES)
    messages.push(...turn(`old_${messages.length}`, code(30)));
  messages.push({ role: "assistant", content: "Next." }, { role: "user", content: "Go on." });
  return Buffer.from(JSON.stringify(body).slice(0, -CLOSING.length));
}

/** Each is made once, so that the client costs little. */
const openings = new Map<string, Buffer>();

export type Destination = Pick<RequestOptions, "socketPath" | "port"> & { headers?: Record<string, string> };

/** Makes the next model call of one conversation. It throws unless the reply is whole and holds the call, not a stub. */
export type Converse = (stream: boolean) => Promise<void>;

const agent = new Agent({ keepAlive: true, maxFreeSockets: 2000, timeout: 3000 });

/** The body is sent from its pieces, since a copy of it for each call would keep the client's collector busy. */
export function post(to: Destination, ...pieces: Buffer[]): Promise<{ status: number; text: string }> {
  const headers = {
    "content-type": "application/json",
    "content-length": pieces.reduce((sum, { length }) => sum + length, 0),
    "anthropic-version": "2023-06-01",
    ...to.headers,
  };
  return new Promise((resolve, reject) => {
    const sent = request(
      { ...to, host: "127.0.0.1", method: "POST", path: "/v1/messages", headers, agent },
      (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk: string) => (text += chunk));
        response.on("end", () => resolve({ status: response.statusCode ?? 0, text })).on("error", reject);
      },
    ).on("error", reject);
    for (const piece of pieces) sent.write(piece);
    sent.end();
  });
}

/** As a harness does, each request adds the last reply's call and its result. Every tenth drops the turns that were added. */
export function converse(to: Destination, light = false): Converse {
  const output = code(12);
  let added: string[] = [];
  return async (stream) => {
    const key = `${stream} ${light}`;
    const opening = openings.get(key) ?? openingOf({ stream, light });
    openings.set(key, opening);
    const { status, text } = await post(to, opening, Buffer.from(added.join("") + CLOSING));
    const id = CALL_ID.exec(text)?.[1];
    if (status !== 200 || !id || (stream && !text.includes("message_stop")))
      throw new Error(`A model call failed with ${status}: ${text.slice(-500)}`);
    if (added.length === MOST_ADDED) added = [];
    added.push(`,${JSON.stringify(turn(id, output)).slice(1, -1)}`);
  };
}

// A harness that starts in a moment, for tests that need many runs. Like a real one, it asks again for a lost reply.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {{ type: string, id: string, name: string, input: { command: string } }} Block */

const ATTEMPTS = 10;
const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, AGENT_MODEL } = process.env;
const tools = [{ name: "run", input_schema: { type: "object", properties: { command: { type: "string" } } } }];
/** @type {{ role: string, content: unknown }[]} */
const messages = [{ role: "user", content: await text(process.stdin) }];

/**
 * The reply's blocks, or null unless all of it came.
 * @param {string} stream
 */
function blocksOf(stream) {
  /** @type {{ block: Block, added: string }[]} */
  const blocks = [];
  for (const [, data = ""] of stream.matchAll(/^data: (.*)$/gm)) {
    const { type, index, content_block, delta } = JSON.parse(data);
    if (type === "content_block_start") blocks[index] = { block: content_block, added: "" };
    const open = blocks[index];
    if (open && type === "content_block_delta") open.added += delta.text ?? delta.partial_json;
    if (type !== "message_stop") continue;
    return blocks.map(({ block, added }) =>
      block.type === "text" ? { ...block, text: added } : { ...block, input: JSON.parse(added || "{}") },
    );
  }
  return null;
}

async function askOnce() {
  const headers = { "x-api-key": ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01" };
  const asking = request(`${ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", headers, agent: false });
  asking
    .on("error", () => {})
    .end(JSON.stringify({ model: AGENT_MODEL, max_tokens: 1000, stream: true, tools, messages }));
  const [response] = await once(asking, "response");
  const body = await text(response);
  if (response.statusCode < 400 || response.statusCode >= 500) return blocksOf(body);
  console.error(body);
  process.exit(1);
}

async function ask() {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const content = await askOnce().catch(() => null);
    if (content) return content;
    await sleep(100 * attempt);
  }
  throw new Error("The model gave no whole reply.");
}

/** @param {Block} call */
function answer({ id, name, input }) {
  const content =
    name === "run" ? spawnSync("sh", ["-c", input.command], { encoding: "utf8" }).stdout : "No such tool.";
  return { type: "tool_result", tool_use_id: id, content: content || "Done." };
}

for (;;) {
  const content = await ask();
  const calls = content.filter(({ type }) => type === "tool_use");
  if (calls.length === 0) break;
  messages.push({ role: "assistant", content }, { role: "user", content: calls.map(answer) });
}

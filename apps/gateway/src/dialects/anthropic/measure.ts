import type { Demand } from "@remit/core";
import { isFields } from "../json.ts";
import { type Measure, type PromptMeter, promptMeter, SMALLEST_USEFUL_OUTPUT } from "../tokens.ts";
import { type Block, blocksOf, type RequestBody } from "./wire.ts";

const IMAGE_TOKENS = 8000;

interface Tally {
  meter: PromptMeter;
  billedAs: Demand["billedAs"];
}

/** Drops the cache mark, which moves from one request to the next, and notes what it could cost. */
function unmarked<Item extends Record<string, unknown>>(
  tally: Tally,
  { cache_control: mark, ...rest }: Item,
): Omit<Item, "cache_control"> {
  if (isFields(mark) && mark.ttl === "1h") tally.billedAs = "cache_write_1h";
  else if (mark && tally.billedAs === "input") tally.billedAs = "cache_write";
  return rest;
}

function bareContent(tally: Tally, content: Block["content"]): object[] {
  return blocksOf(content).map((block) => {
    const bare: Record<string, unknown> = unmarked(tally, block);
    if (block.content !== undefined) bare.content = bareContent(tally, block.content);
    const { source } = block;
    if (!isFields(source)) return bare;
    if (source.type === "base64") tally.meter.media(block.type === "image" ? "image" : "pdf", source.data);
    return { ...bare, source: { ...source, content: bareContent(tally, source.content as Block["content"]) } };
  });
}

export function measurePrompt(runId: string, body: RequestBody): Measure {
  const meter = promptMeter(runId, IMAGE_TOKENS);
  const tally: Tally = { meter, billedAs: "input" };
  const { messages, system, tools, max_tokens: maxOutput, stream: _stream, metadata: _metadata, ...settings } = body;
  meter.add([unmarked(tally, settings), tools?.map((tool) => unmarked(tally, tool)), bareContent(tally, system)]);
  for (const message of messages) {
    if (message.role === "assistant") meter.turn();
    meter.add({ ...message, content: bareContent(tally, message.content) });
  }

  // The provider wants the limit above the thinking budget, and thinking settings are never altered.
  const thinking = body.thinking?.budget_tokens;
  const floor = Math.max(typeof thinking === "number" ? Math.ceil(thinking) + 1 : 0, SMALLEST_USEFUL_OUTPUT);
  return {
    ...meter.finish(),
    demand: { billedAs: tally.billedAs, maxOutput, minOutput: Math.min(floor, maxOutput) },
  };
}

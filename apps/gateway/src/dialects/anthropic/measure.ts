import { createHash } from "node:crypto";
import type { Demand } from "@remit/core";
import type { ModelRequest, Prefix } from "@remit/services";
import { isFields } from "../json.ts";
import { type Block, blocksOf, type RequestBody } from "./wire.ts";

// A token of text is at least a byte, so bytes bound it. These stand for what bytes cannot bound.
const IMAGE_TOKENS = 8000;
const PDF_TOKENS = 200_000;
/** The provider's own instructions for tool use. */
const PREAMBLE_TOKENS = 1000;

/** Below this a reply would only be cut off, so the budget counts as spent. */
const SMALLEST_USEFUL_OUTPUT = 256;

/** A retry, or a turn that was taken back, puts the last settled prefix a little way behind. */
const EARLIER_PREFIXES = 4;

interface Tally {
  /** Tokens of media, less the bytes that encode it. */
  media: number;
  hasPdf: boolean;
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
    if (source.type === "base64") {
      const encoded = typeof source.data === "string" ? source.data.length : 0;
      tally.hasPdf ||= block.type !== "image";
      tally.media += (block.type === "image" ? IMAGE_TOKENS : PDF_TOKENS) - encoded;
    }
    return { ...bare, source: { ...source, content: bareContent(tally, source.content as Block["content"]) } };
  });
}

export function measurePrompt(body: RequestBody): Pick<ModelRequest, "prompt" | "earlier" | "demand" | "boundNote"> {
  const tally: Tally = { media: 0, hasPdf: false, billedAs: "input" };
  const hash = createHash("sha256");
  let bytes = PREAMBLE_TOKENS;
  const add = (part: object): void => {
    const text = JSON.stringify(part);
    hash.update(text);
    bytes += Buffer.byteLength(text);
  };
  const soFar = (): Prefix => ({ digest: hash.copy().digest("hex"), bound: bytes + tally.media });

  const { messages, system, tools, max_tokens: maxOutput, stream: _stream, metadata: _metadata, ...settings } = body;
  add([unmarked(tally, settings), tools?.map((tool) => unmarked(tally, tool)), bareContent(tally, system)]);
  const earlier: Prefix[] = [];
  const turns = messages.flatMap(({ role }, index) => (role === "assistant" ? index : [])).slice(-EARLIER_PREFIXES);
  for (const [index, message] of messages.entries()) {
    if (turns.includes(index)) earlier.push(soFar());
    add({ ...message, content: bareContent(tally, message.content) });
  }

  // The provider wants the limit above the thinking budget, and thinking settings are never altered.
  const thinking = body.thinking?.budget_tokens;
  const floor = Math.max(typeof thinking === "number" ? Math.ceil(thinking) + 1 : 0, SMALLEST_USEFUL_OUTPUT);
  return {
    prompt: soFar(),
    earlier,
    boundNote: tally.hasPdf ? `A newly read PDF is reserved at ${PDF_TOKENS} tokens, whatever its size.` : null,
    demand: { billedAs: tally.billedAs, maxOutput, minOutput: Math.min(floor, maxOutput) },
  };
}

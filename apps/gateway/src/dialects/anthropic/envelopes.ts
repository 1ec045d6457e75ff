import { ENVELOPE_RULE, type EnvelopeKeys } from "@remit/core";
import { asResult, withTask } from "../envelopes.ts";
import { type Block, blocksOf, type RequestBody } from "./wire.ts";

/** `denials` are the results that hold Remit's own words. */
export function addEnvelopes(body: RequestBody, keys: EnvelopeKeys, denials: ReadonlySet<Block>): void {
  body.system = [...blocksOf(body.system || undefined), { type: "text", text: ENVELOPE_RULE }];
  for (const message of body.messages) {
    if (message.role !== "user") continue;
    for (const block of blocksOf(message.content)) {
      if (block.type === "tool_result" && !denials.has(block))
        Object.assign(block, { content: asResult(block.content, keys) });
    }
    Object.assign(message, { content: withTask(message.content, keys) });
  }
}

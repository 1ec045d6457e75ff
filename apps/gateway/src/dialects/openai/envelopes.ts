import { ENVELOPE_RULE, type EnvelopeKeys } from "@remit/core";
import { asResult, withTask } from "../envelopes.ts";
import { isResult, type Item, type RequestBody } from "./wire.ts";

/** `denials` are the results that hold Remit's own words. */
export function addEnvelopes(body: RequestBody, keys: EnvelopeKeys, denials: ReadonlySet<Item>): void {
  const { instructions: own, input } = body;
  body.instructions = typeof own === "string" && own ? `${own}\n\n${ENVELOPE_RULE}` : ENVELOPE_RULE;
  if (typeof input === "string") return void Object.assign(body, { input: withTask(input, keys) });
  for (const item of input) {
    if (isResult(item) && !denials.has(item)) item.output = asResult(item.output, keys);
    else if (item.role === "user") item.content = withTask(item.content, keys);
  }
}

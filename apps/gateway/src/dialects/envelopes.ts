import { envelop, type EnvelopeKeys, taskDigest } from "@remit/core";
import { isFields } from "./json.ts";

/** A harness may send the same text as a string in one request and as a block in the next, so both come out the same. */
function eachText(content: unknown, change: (text: string) => string): unknown {
  if (typeof content === "string") return content && change(content);
  if (!Array.isArray(content)) return content;
  return content.map((part: unknown) =>
    isFields(part) && typeof part.text === "string" ? { ...part, text: eachText(part.text, change) } : part,
  );
}

export function asResult(content: unknown, { delimiter }: EnvelopeKeys): unknown {
  return eachText(content, (text) => envelop("tool-result", text, delimiter));
}

/** Of what is said as the user, only the task itself is the user's. The rest is the harness's, or a parent agent's. */
export function withTask(content: unknown, { delimiter, task }: EnvelopeKeys): unknown {
  return eachText(content, (text) =>
    taskDigest(delimiter, text) === task ? envelop("user-prompt", text, delimiter) : text,
  );
}

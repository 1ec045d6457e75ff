import { Refusal } from "./dialect.ts";

const MAX_DEPTH = 100;
const MAX_VALUES = 1_000_000;
/** About what a value takes in memory, beyond its text. */
export const VALUE_BYTES = 64;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
/** A brace differs from its bracket by this bit alone. */
const [CASE, OPENING, CLOSING] = [0x20, 0x7b, 0x7d];

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/**
 * Counts the values in JSON, near enough, without parsing it. `[[],[],…` takes twenty times its size in memory once it is
 * parsed, and holds up every run meanwhile, so a text with too many or too deep is refused first.
 */
export function countValues(text: string, subject = "The request"): number {
  let [values, depth] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if ((code | CASE) === CLOSING) depth--;
    else if (code === COMMA || (code | CASE) === OPENING) {
      if (code !== COMMA && ++depth > MAX_DEPTH) throw new Refusal(`${subject} is nested more than ${MAX_DEPTH} deep.`);
      if (++values > MAX_VALUES) throw new Refusal(`${subject} holds more than a million values.`);
    }
  }
  return values;
}

import { isMixed } from "./look.ts";
import type { SecretSpan } from "./span.ts";

const kind = "private_key";
const LABEL = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
const BASE64 = "[A-Za-z0-9+/=]";
// What stands between the lines of a key in JSON, source code, a diff or a numbered listing.
const GAP = String.raw`(?:[\s"',>#*→:-]|\+(?=\s)|\d{1,6}(?=[\t→:])){1,60}`;
const HEADER = String.raw`\+?(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]{1,80}`;
const SHORT_LINE = String.raw`${GAP}(?!\+\s|\d{1,6}[\t→:])${BASE64}{1,15}`;
const CHECKSUM = String.raw`${GAP}\+?=${BASE64}{4}`;

const BEGIN = new RegExp(`-----BEGIN ${LABEL}`, "g");
const LINE = new RegExp(`(?:${GAP})?(?:${BASE64}{16}${BASE64}*|${HEADER})`, "y");
const END = new RegExp(`(?:${SHORT_LINE})?(?:${CHECKSUM})?(?:${GAP})?-----END ${LABEL}`, "y");

function advance(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

/** Whole keys. Hiding all that follows a BEGIN line would let an agent hide a command behind one. */
export function findKeyBlocks(text: string): SecretSpan[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const spans: SecretSpan[] = [];
  let end = 0;
  for (const begin of text.matchAll(BEGIN)) {
    if (begin.index < end) continue;
    const body = begin.index + begin[0].length;
    end = body;
    for (let next = advance(LINE, text, end); next > end; next = advance(LINE, text, end)) end = next;
    end = advance(END, text, end);
    if (end > body) spans.push({ start: begin.index, end, kind });
  }
  return spans;
}

const PART = new RegExp(String.raw`-----(BEGIN|END) (${LABEL})?|(?<!\\)${BASE64}{16}${BASE64}*`, "g");
const FULL_LINE = 40;
const LONGEST_GAP = 200;

/**
 * The lines of base64 that follow a BEGIN line or lead to an END line, each by itself. So anything may stand between
 * them, such as a file's name, a time or a command, and stays to be read.
 */
export function findKeyLines(text: string): SecretSpan[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const keys: SecretSpan[][] = [];
  let lines: SecretSpan[] = [];
  let [begun, end] = [false, 0];
  for (const { 0: part, 1: edge, 2: isKey, index: start } of text.matchAll(PART)) {
    if (start - end > LONGEST_GAP) [lines, begun] = [[], false];
    if (edge) {
      if (edge === "END" && isKey && !begun) keys.push(lines);
      [lines, begun] = [[], edge === "BEGIN" && isKey !== undefined];
      if (begun) keys.push(lines);
    } else if ((lines.length > 0 || part.length >= FULL_LINE) && isMixed(part)) {
      lines.push({ start, end: start + part.length, kind });
    } else continue;
    end = start + part.length;
  }
  return keys.flat();
}

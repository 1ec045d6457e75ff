import type { SecretSpan } from "./span.ts";

const LABEL = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
// What stands between the lines of a key in JSON, source code, a diff or a numbered listing.
const GAP = String.raw`(?:[\s"',>#*→:-]|\\{1,4}[nrt]|\+(?=\s)|\d{1,6}(?=[\t→:])){1,60}`;
const HEADER = String.raw`\+?(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]{1,80}`;

const BEGIN = new RegExp(`-----BEGIN ${LABEL}`, "g");
const LINE = new RegExp(`(?:${GAP})?(?:[A-Za-z0-9+/=]{16}[A-Za-z0-9+/=]*|${HEADER})`, "y");
const END = new RegExp(String.raw`(?:${GAP}[A-Za-z0-9+/=]{1,15}){0,3}(?:${GAP})?-----END ${LABEL}`, "y");

function advance(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

/** Only key material is hidden. Hiding all that follows a BEGIN line would let an agent hide a command behind one. */
export function findPrivateKeys(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const begin of text.matchAll(BEGIN)) {
    const body = begin.index + begin[0].length;
    let end = body;
    for (let next = advance(LINE, text, end); next > end; next = advance(LINE, text, end)) end = next;
    end = advance(END, text, end);
    if (end > body) spans.push({ start: begin.index, end, kind: "private_key" });
  }
  return spans;
}

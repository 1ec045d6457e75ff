import type { SecretSpan } from "./span.ts";

type Find = (text: string) => SecretSpan[];

// Text that was quoted again has more backslashes before each escape.
const BACKSLASHES = String.raw`\\{1,8}`;
const COLOUR = String.raw`(?:\x1b|${BACKSLASHES}(?:u001[bB]|x1[bB]|033))\[[\d;]{0,24}[mK]`;
const CODE = `(?:%(?:25)?|${BACKSLASHES}(?:u00|x))([0-7][0-9A-Fa-f])`;
const ESCAPE = new RegExp(`${COLOUR}|${CODE}|${BACKSLASHES}([nrt/"'])`, "g");
const LETTERS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function meaningOf({ 1: code, 2: letter = "" }: RegExpExecArray): string {
  return code ? String.fromCharCode(parseInt(code, 16)) : (LETTERS[letter] ?? letter);
}

// `replace` would hold every match in memory at once.
function unescaped(text: string): string {
  let [plain, done] = ["", 0];
  for (let escape = ESCAPE.exec(text); escape; escape = ESCAPE.exec(text)) {
    plain += text.slice(done, escape.index) + meaningOf(escape);
    done = ESCAPE.lastIndex;
  }
  return plain + text.slice(done);
}

/** Where each character of the unescaped text begins and ends in `text`. Takes their places in rising order. */
function locator(text: string): (at: number) => [number, number] {
  const escapes = text.matchAll(ESCAPE);
  let [next, lost] = [escapes.next().value, 0];
  return (at) => {
    for (; next && next.index <= at + lost; next = escapes.next().value) {
      const kept = meaningOf(next).length;
      if (kept === 1 && next.index === at + lost) return [next.index, next.index + next[0].length];
      lost += next[0].length - kept;
    }
    return [at + lost, at + lost + 1];
  };
}

/** Searches a text as it is, and again without its terminal colours, percent-encoding and backslash escapes. */
export function throughEscapes(text: string, find: Find): SecretSpan[] {
  const plain = unescaped(text);
  const found = plain === text ? [] : find(plain);
  if (found.length === 0) return find(text);
  const [starts, ends] = [locator(text), locator(text)];
  for (const span of found.sort((a, b) => a.end - b.end)) span.end = ends(span.end - 1)[1];
  for (const span of found.sort((a, b) => a.start - b.start)) span.start = starts(span.start)[0];
  return [...find(text), ...found];
}

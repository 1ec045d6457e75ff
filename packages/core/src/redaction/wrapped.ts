import type { SecretSpan } from "./span.ts";

/** What ends a line of base64: in plain text or JSON, and in a patch, where the next line has a sign before it. */
const BREAKS = [/\r?\n|(?:\\r)?\\n/g, /\r?\n[ +-]/g];
const PROBE = 16;

/** A line is longer than both probes, so at least one of them is whole. */
function mayHold(text: string, form: string): boolean {
  const length = Math.min(PROBE, Math.floor(form.length / 2));
  return text.includes(form.slice(0, length)) || text.includes(form.slice(length, 2 * length));
}

/** One span for each line that a form touches, so that the lines themselves stay. */
function findAcross(text: string, form: string, breaks: RegExp): SecretSpan[] {
  const joined = text.replace(breaks, "");
  const gaps = text.matchAll(breaks);
  const spans: SecretSpan[] = [];
  let gap = gaps.next().value;
  let skipped = 0;
  for (let at = joined.indexOf(form); at !== -1; at = joined.indexOf(form, at + form.length)) {
    let start = at + skipped;
    for (; gap && gap.index < at + form.length + skipped; gap = gaps.next().value) {
      if (gap.index > start) spans.push({ start, end: gap.index, kind: "secret" });
      start = Math.max(start, gap.index) + gap[0].length;
      skipped += gap[0].length;
    }
    spans.push({ start, end: at + form.length + skipped, kind: "secret" });
  }
  return spans;
}

/** Finds base64 that a tool has broken into lines, as `env | base64` does. */
export function findWrapped(text: string, forms: readonly string[]): SecretSpan[] {
  return forms
    .filter((form) => mayHold(text, form))
    .flatMap((form) => BREAKS.flatMap((breaks) => findAcross(text, form, breaks)));
}

import type { RedactionPattern } from "@remit/contracts";
import { RE2JS, RE2Set } from "re2js";
import { throughEscapes } from "./escapes.ts";
import type { SecretSpan } from "./span.ts";

/** The kind of a span that the patterns had no time left to read. */
export const UNREAD = "unread";

/** One search is linear, but finding every match in a text is not. So a long line is read in overlapping windows. */
const WINDOW = 4096;
const OVERLAP = 1024;
/** The slowest pattern that is accepted takes a thousand times as long as a usual one, in a process that tenants share. */
const ALLOWANCE_MS = 5000;
const SETS_KEPT = 100;
const MARKER = /\[REDACTED:[\w:-]{1,50}\]/g;

interface Compiled {
  /** Tells in one pass which patterns match a line. Most lines need no more. */
  any: RE2Set;
  each: { kind: string; regex: RE2JS; group: number }[];
}

const sets = new Map<string, Compiled>();

function compile(patterns: readonly RedactionPattern[]): Compiled {
  const any = new RE2Set();
  const each = patterns.map(({ name, pattern }) => {
    any.add(pattern);
    const regex = RE2JS.compile(pattern);
    return { kind: `own:${name}`, regex, group: (regex.namedGroups() as Record<string, number>).secret ?? 0 };
  });
  any.compile();
  return { any, each };
}

function compiled(patterns: readonly RedactionPattern[]): Compiled {
  const key = JSON.stringify(patterns);
  const set = sets.get(key) ?? compile(patterns);
  sets.delete(key);
  sets.set(key, set);
  if (sets.size > SETS_KEPT) sets.delete(sets.keys().next().value ?? "");
  return set;
}

function* windowsOf(text: string): Generator<[number, string]> {
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    for (let at = 0; at === 0 || at + OVERLAP < line.length; at += WINDOW - OVERLAP) {
      yield [index + at, line.slice(at, at + WINDOW)];
    }
  }
}

function search({ any, each }: Compiled, window: string): SecretSpan[] {
  const matching = any.match(window);
  if (matching.length === 0) return [];
  const spans: SecretSpan[] = [];
  // Text can be redacted twice, and a marker must come through as it is.
  const markers = Array.from(window.matchAll(MARKER), ({ 0: { length }, index }) => [index, index + length] as const);
  for (const { kind, regex, group } of matching.flatMap((index) => each[index] ?? [])) {
    for (const matcher = regex.matcher(window); matcher.find();) {
      const [start, end] = [matcher.start(group), matcher.end(group)];
      if (start === end || markers.some(([from, to]) => from <= start && end <= to)) continue;
      spans.push({ start, end, kind });
    }
  }
  return spans;
}

/** Finds an organisation's own secrets, line by line. Once its time is spent, all further text counts as secret. */
export function ownFinder(
  patterns: readonly RedactionPattern[],
  allowanceMs = ALLOWANCE_MS,
): (text: string) => SecretSpan[] {
  if (patterns.length === 0) return () => [];
  let set: Compiled | undefined;
  let leftMs = allowanceMs;
  return (text) => {
    const ready = (set ??= compiled(patterns));
    const spans: SecretSpan[] = [];
    const deadline = performance.now() + leftMs;
    for (const [offset, window] of windowsOf(text)) {
      if (leftMs <= 0) return [...spans, { start: offset, end: text.length, kind: UNREAD }];
      for (const { start, end, kind } of throughEscapes(window, (line) => search(ready, line))) {
        spans.push({ start: offset + start, end: offset + end, kind });
      }
      leftMs = deadline - performance.now();
    }
    return spans;
  };
}

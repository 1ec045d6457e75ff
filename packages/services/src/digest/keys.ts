import type { SearchBook } from "@remit/db";

// These hashes are stored. Changing how one is made needs a migration that empties the digest.

/** What an entry can be asked for by its whole value. */
export type Facet =
  | "book"
  | "shelf"
  | "type"
  | "team"
  | "member"
  | "agent"
  | "repository"
  | "status"
  | "tool"
  | "verdict";

/** Each entry has the key of its shelf, so that a common word is looked for among the newest entries first. */
export const SHELF = 1024;

export interface Keys {
  book: SearchBook;
  of(facet: Facet, value: string | number): number;
  /** One for each three letters in a row, in any case. So a text has every key that a part of it has. */
  inText(text: string): number[];
  /** All that an entry is stored with. */
  ofEntry(number: number, facets: number[], text: string): number[];
}

const mix = (hash: number, unit: number): number => Math.imul(hash ^ unit ^ (hash >>> 15), 0x01000193);

function mixText(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

const orElse = (spelling: string, letter: string): string => (/^.$/su.test(spelling) ? spelling : letter);

/** Gives one spelling to all the letters that `holds` takes for the same. */
export function fold(text: string): string {
  return text.replace(/[A-Z]+|[^\0-\x7f]/gu, (letters) => {
    if (letters.charCodeAt(0) < 0x80) return letters.toLowerCase();
    const upper = orElse(letters.toUpperCase(), letters);
    return orElse(upper.toLowerCase(), upper);
  });
}

/** Seeded by the organisation, so that one tenant's words do not lengthen another's search. */
export function keysFor(orgId: string, book: SearchBook): Keys {
  const seed = mixText(0x811c9dc5, `${orgId}/${book}`);
  const of: Keys["of"] = (facet, value) => mixText(seed, fold(`${facet}:${value}`));
  function inText(text: string): number[] {
    const folded = fold(text);
    const keys = new Set<number>();
    for (let at = 2; at < folded.length; at++) {
      keys.add(mix(mix(mix(seed, folded.charCodeAt(at - 2)), folded.charCodeAt(at - 1)), folded.charCodeAt(at)));
    }
    return [...keys];
  }
  return {
    book,
    of,
    inText,
    ofEntry: (number, facets, text) => [
      of("book", book),
      of("shelf", Math.floor(number / SHELF)),
      ...facets,
      ...inText(text),
    ],
  };
}

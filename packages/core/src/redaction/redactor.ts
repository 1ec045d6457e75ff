import type { RedactionPattern } from "@remit/contracts";
import { throughEscapes } from "./escapes.ts";
import { findExact, type Spellings, spellingsOf } from "./exact.ts";
import { ownFinder } from "./own.ts";
import { findPatterns, kindOfMember } from "./patterns.ts";
import { findKeyBlocks } from "./private-keys.ts";
import { hideSpans, marker, type SecretSpan } from "./span.ts";

declare const redacted: unique symbol;

/** A value that has passed through a redactor. */
export type Redacted<T> = T & { readonly [redacted]: true };

export interface Redactor {
  /** Hides every known secret, and makes the text storable. */
  text(this: void, value: string): Redacted<string>;
  /** The same for every string and key, in a copy that canonical JSON and PostgreSQL both accept. */
  json<T>(this: void, value: T): Redacted<T>;
  /**
   * As `json`, for a person who is to approve the value. A guess at a secret never hides what a shell could act on, and
   * the organisation's own patterns hide nothing.
   */
  forReview<T>(this: void, value: T): T;
  /**
   * For text that must stay usable, such as a patch. Hides only the given secrets, and of those only the ones too long
   * to occur by chance: a placeholder key can be an ordinary word.
   */
  exact(this: void, value: string): string;
  /** Where the secrets are in text that is kept as it is. Of the given ones it finds those that `exact` would hide. */
  find(this: void, value: string): SecretSpan[];
  /** The same redactor, with all the time of the organisation's own patterns before it. */
  renewed(this: void): Redactor;
  /** The same redactor without the organisation's own patterns. */
  readonly builtIn: Redactor;
}

/** Arrays and objects nested deeper than this are replaced by a marker. */
const MAX_REDACTED_DEPTH = 64;

type Clean = (text: string) => string;

function copyMembers(value: object, clean: Clean, parents: object[]): object {
  const members = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value)) {
    const kind = typeof member === "string" ? kindOfMember(name, member) : undefined;
    const copied = kind ? marker(kind) : copy(member, clean, parents);
    if (copied === undefined) continue;
    // Two keys can be hidden to the same text, and neither member may be lost.
    let key = clean(name);
    while (members.has(key)) key += `#${members.size}`;
    members.set(key, copied);
  }
  // Unlike assignment, this makes `__proto__` an ordinary member.
  return Object.fromEntries(members);
}

/** A card number can be a number in JSON. */
function copyNumber(value: number, clean: Clean): number | string {
  const cleaned = clean(String(value));
  return cleaned === String(value) ? value : cleaned;
}

function copy(value: unknown, clean: Clean, parents: object[]): unknown {
  if (typeof value === "string") return clean(value);
  if (typeof value === "number") return Number.isFinite(value) ? copyNumber(value, clean) : null;
  if (typeof value === "bigint") return clean(String(value));
  if (typeof value === "boolean" || value === null) return value;
  if (typeof value !== "object") return undefined;
  if (value instanceof Date) return value.toJSON();
  if (ArrayBuffer.isView(value)) return marker("binary");
  if (parents.length >= MAX_REDACTED_DEPTH || parents.includes(value)) return marker("too_deep");
  parents.push(value);
  const copied = Array.isArray(value)
    ? Array.from(value, (item) => copy(item, clean, parents) ?? null)
    : copyMembers(value, clean, parents);
  parents.pop();
  return copied;
}

/** Anything but the characters of a token, a number or a plain password. */
const ACTIVE = /[^\w.~+/%=@: -]/;
const SHORTEST_UNMISTAKABLE = 16;

function findInertPatterns(text: string): SecretSpan[] {
  return throughEscapes(text, findPatterns).filter(({ start, end }) => !ACTIVE.test(text.slice(start, end)));
}

function storable(text: string, spans: SecretSpan[]): string {
  return hideSpans(text, spans).replaceAll("\0", "\uFFFD").toWellFormed();
}

function lazySpellings(secrets: readonly string[]): () => Spellings {
  let spellings: Spellings | undefined;
  return () => (spellings ??= spellingsOf(secrets));
}

/** Make one for each request or run, or renew it: the organisation's `own` patterns have a limited time in each. */
export function createRedactor(secrets: readonly string[] = [], own: readonly RedactionPattern[] = []): Redactor {
  const unmistakable = secrets.filter(({ length }) => length >= SHORTEST_UNMISTAKABLE);
  return redactorOf(lazySpellings([...secrets]), lazySpellings(unmistakable), own);
}

function redactorOf(known: () => Spellings, unmistakable: () => Spellings, own: readonly RedactionPattern[]): Redactor {
  const findOwn = ownFinder(own);
  const findAll = (value: string, spellings: Spellings): SecretSpan[] => [
    ...throughEscapes(value, (text) => [...findExact(text, spellings), ...findKeyBlocks(text), ...findPatterns(text)]),
    ...findOwn(value),
  ];
  const clean: Clean = (value) => storable(value, findAll(value, known()));
  const cleanForReview: Clean = (value) => storable(value, [...findExact(value, known()), ...findInertPatterns(value)]);

  const redactor: Omit<Redactor, "builtIn"> = {
    text: (value) => clean(value) as Redacted<string>,
    json: <T>(value: T) => (copy(value, clean, []) ?? null) as Redacted<T>,
    forReview: <T>(value: T) => (copy(value, cleanForReview, []) ?? null) as T,
    exact: (value) => hideSpans(value, findExact(value, unmistakable())),
    find: (value) => findAll(value, unmistakable()),
    renewed: () => redactorOf(known, unmistakable, own),
  };
  const builtIn = own.length > 0 ? redactorOf(known, unmistakable, []) : (redactor as Redactor);
  return Object.assign(redactor, { builtIn });
}

/** For what a server says to whoever sent it these secrets. Hides them, short ones too, and guesses at nothing else. */
export function hidingSecrets(secrets: readonly string[]): (value: string) => string {
  const known = lazySpellings(secrets);
  return (value) =>
    storable(
      value,
      throughEscapes(value, (text) => findExact(text, known())),
    );
}

import { isRecord } from "../json.ts";
import { findPatterns } from "./patterns.ts";
import { hideSpans, type SecretSpan } from "./span.ts";

/** What each kind is called when a text is refused for it. */
const NAMES: Record<string, string> = {
  card: "a card number",
  cpf: "a CPF",
  cnpj: "a CNPJ",
  email: "an e-mail address",
  phone: "a phone number",
  ssn: "a social security number",
  iban: "an IBAN",
};

type Accept = (match: string, before: string, after: string) => boolean;

const START = String.raw`(?<![\w.+/-])`;
const END = String.raw`(?!\w|[.-]\d)`;
const CONTEXT = 80;

const NOBODY = /^(?:git|no-?reply|do-?not-?reply)@/i;
/** An image's density, a version, a systemd unit or a machine. */
const NO_MAILBOX =
  /@v?\d+(?:x|\.\d+)?\.|\.(?:png|jpe?g|gif|svg|webp|js|ts|json|service|socket|timer|local|localhost|internal)$/i;
const LOGIN = /:\/\/[^\s/]*$|\b(?:ssh|scp|sftp|rsync)(?: -\S+(?: [^\s-]\S*)?)* $/;

function digitsIn(text: string): number {
  return text.replace(/\D/g, "").length;
}

const isMailbox: Accept = (match, before, after) =>
  !NOBODY.test(match) && !NO_MAILBOX.test(match) && !LOGIN.test(before) && !/^:[\w~/]/.test(after);

const isInternational: Accept = (match) =>
  match.startsWith("+1") ? digitsIn(match) === 11 : digitsIn(match) >= 10 && digitsIn(match) <= 15;

function isIban(match: string): boolean {
  const bare = match.replaceAll(" ", "");
  const number = `${bare.slice(4)}${bare.slice(0, 4)}`.replace(/[A-Z]/g, (letter) => String(parseInt(letter, 36)));
  return bare.length >= 15 && BigInt(number) % 97n === 1n;
}

// Every repetition is bounded, so their time is linear.
const SHAPES: [kind: string, regex: RegExp, accept?: Accept][] = [
  ["email", /[\p{L}\d][\p{L}\d._%+-]{0,63}@(?:[\p{L}\d-]{1,63}\.){1,6}\p{L}{2,24}(?![\p{L}\d])/gu, isMailbox],
  ["phone", new RegExp(String.raw`${START}\+[1-9](?:[ ().-]{0,2}\d){8,14}${END}`, "g"), isInternational],
  ["phone", new RegExp(String.raw`${START}(?:\([2-9]\d\d\) ?|(?:1-)?[2-9]\d\d-)[2-9]\d\d-\d{4}${END}`, "g")],
  ["phone", new RegExp(String.raw`${START}\([1-9]{2}\) ?9?\d{4}-\d{4}${END}`, "g")],
  ["phone", /\b(?:(?:tele)?phone|tel|mobile|whatsapp)(?: number)?(?: is|:)? ?\(?\d(?:[ ().-]{0,2}\d){8,14}\b/gi],
  ["ssn", new RegExp(String.raw`${START}(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}${END}`, "g")],
  ["iban", /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g, isIban],
];

/** Without what could make an identifier read the same to a person, and differently to a pattern. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/\p{Pd}/gu, "-");
}

function findIdentifiers(text: string): SecretSpan[] {
  const shaped = SHAPES.flatMap(([kind, regex, accept]) =>
    [...text.matchAll(regex)].flatMap(({ 0: match, index: start }) => {
      const end = start + match.length;
      const around = [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)] as const;
      return (accept?.(match, ...around) ?? true) ? { start, end, kind } : [];
    }),
  );
  return [...findPatterns(text).filter(({ kind }) => kind in NAMES), ...shaped];
}

/** The kinds of personal identifier in a text, in words. */
export function identifiersIn(text: string): string[] {
  return [...new Set(findIdentifiers(plain(text)).flatMap(({ kind }) => NAMES[kind] ?? []))];
}

function hideIn(text: string): string {
  const spans = findIdentifiers(plain(text));
  return spans.length > 0 ? hideSpans(plain(text), spans) : text;
}

/** A copy of a JSON value, with a marker for each personal identifier in its strings and keys. */
export function hideIdentifiers<Value>(value: Value): Value {
  if (typeof value === "string") return hideIn(value) as Value;
  if (Array.isArray(value)) return value.map(hideIdentifiers) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [hideIn(key), hideIdentifiers(one)])) as Value;
}

import type { SecretSpan } from "./span.ts";
import { findWrapped } from "./wrapped.ts";

const MIN_SECRET_LENGTH = 6;

function bytesOf(secret: string): string {
  return Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
}

/** The characters that depend on the secret alone, at each of the three places it can take in a longer value. */
function base64Cores(secret: string): string[] {
  const bytes = bytesOf(secret);
  return [0, 1, 2].map((shift) =>
    btoa("\0".repeat(shift) + bytes).slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
}

function base64Forms(secret: string): string[] {
  const whole = btoa(bytesOf(secret));
  return [whole, whole.replace(/=+$/, ""), ...base64Cores(secret)].flatMap((form) => [
    form,
    form.replaceAll("+", "-").replaceAll("/", "_"),
    encodeURIComponent(form),
  ]);
}

function urlForms(secret: string): string[] {
  const component = encodeURIComponent(secret);
  const strict = component.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const form = new URLSearchParams({ v: secret }).toString().slice(2);
  return [component, strict, strict.replaceAll("%2F", "/"), form, encodeURI(secret)].flatMap((encoded) => [
    encoded,
    encoded.replace(/%[0-9A-F]{2}/g, (escape) => escape.toLowerCase()),
  ]);
}

function jsonForms(secret: string): string[] {
  const once = JSON.stringify(secret).slice(1, -1);
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return [
    once,
    JSON.stringify(once).slice(1, -1),
    once.replaceAll("/", "\\/"),
    once.replace(/[<>&]/g, escape),
    once.replace(/[^ -~]/g, escape),
  ];
}

export interface Spellings {
  whole: string[];
  /** Those that may be broken into lines. */
  wrappable: string[];
}

/** Every spelling in which the secrets are looked for. */
export function spellingsOf(given: readonly string[]): Spellings {
  const secrets = given.filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  const whole = secrets.flatMap((secret) => {
    const encodable = secret.toWellFormed();
    return [secret, ...base64Forms(encodable), ...urlForms(encodable), ...jsonForms(secret)];
  });
  return { whole: [...new Set(whole)], wrappable: secrets.flatMap(base64Cores) };
}

export function findExact(text: string, { whole, wrappable }: Spellings): SecretSpan[] {
  const spans = findWrapped(text, wrappable);
  for (const spelling of whole) {
    for (let at = text.indexOf(spelling); at !== -1; at = text.indexOf(spelling, at + spelling.length)) {
      spans.push({ start: at, end: at + spelling.length, kind: "secret" });
    }
  }
  return spans;
}

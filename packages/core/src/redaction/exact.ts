import type { SecretSpan } from "./span.ts";

export const MIN_SECRET_LENGTH = 6;

/** The characters that depend on the secret alone, at each of the three places it can take in a longer value. */
function base64Forms(secret: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
  const whole = btoa(bytes);
  const cores = [0, 1, 2].map((shift) =>
    btoa("\0".repeat(shift) + bytes).slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  const wrapped = [/.{64}(?=.)/g, /.{76}(?=.)/g].map((line) => (cores[0] ?? "").replace(line, "$&\n"));
  return [whole, whole.replace(/=+$/, ""), ...cores, ...wrapped].flatMap((form) => [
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

/** Every spelling in which the secrets are looked for. */
export function spellingsOf(secrets: readonly string[]): string[] {
  const spellings = secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => {
      const encodable = secret.toWellFormed();
      return [secret, ...base64Forms(encodable), ...urlForms(encodable), ...jsonForms(secret)];
    });
  return [...new Set(spellings)];
}

export function findExact(text: string, spellings: readonly string[]): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at !== -1; at = text.indexOf(spelling, at + spelling.length)) {
      spans.push({ start: at, end: at + spelling.length, kind: "secret" });
    }
  }
  return spans;
}

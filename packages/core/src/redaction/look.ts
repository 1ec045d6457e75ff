const LONGEST_IDENTIFIER = 100;
/** A word, or several in camel case. The first can hold a number, as `base64url` does. */
const WORDS = /^(?:[A-Z]?[a-z]{1,15}(?:(?<=[a-z]{4})\d{1,2}[a-z]{0,15})?(?:[A-Z][a-z]{1,15})*|[A-Z]{1,15})\d?$/;
const VARIABLE = String.raw`\$[A-Za-z_]+|\$[A-Z_][A-Z0-9_]*|%[A-Z_]+%|%s|%\(\w+\)s`;
const TEMPLATE = String.raw`[$#]\{.*\}|\$\(.*\)|\{[\w.[\]']*\}|\{\{.*\}\}|\[[\w:]+\]`;
const STAND_IN = new RegExp(String.raw`^(?:${VARIABLE}|${TEMPLATE}|\*+)$`);

/** Tells base64 from a word, a name in camel case and a digest in hex. */
export function isMixed(value: string): boolean {
  return /[a-z]/.test(value) && /[A-Z]/.test(value) && /[\d+/=]/.test(value);
}

/** Tells a token from a word, and from a name in code such as `nextToken2` or `reply.access_token`. */
export function looksRandom(value: string): boolean {
  if (value.length > LONGEST_IDENTIFIER) return true;
  const parts = value.split(/[._/]/).filter(Boolean);
  const isName = (parts.length > 1 || /[a-z]{3}[A-Z][a-z]{2}/.test(value)) && parts.every((part) => WORDS.test(part));
  return !isName && (/\d/.test(value) || value.length >= 32);
}

/** Stricter, for a place where most values are no secret. */
export function isToken(value: string): boolean {
  return isMixed(value) && looksRandom(value);
}

/** False for a variable, a template's placeholder or a mask. */
export function isLiteral(value: string): boolean {
  return !STAND_IN.test(value);
}

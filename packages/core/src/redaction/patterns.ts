import { isCardNumber, isCnpj, isCpf } from "./check-digits.ts";
import { findPrivateKeys } from "./private-keys.ts";
import type { SecretSpan } from "./span.ts";

interface Pattern {
  kind: string;
  /** Hides the group named `secret`, which must end the match, or else the whole match. */
  regex: RegExp;
  accept?: (secret: string) => boolean;
}

// In logs a secret often follows an escape, such as \n or %3D, that ends in a letter or digit.
const AFTER_ESCAPE = String.raw`(?<=\\[nrt]|%[0-9A-Fa-f]{2})`;
const START = `(?:(?<![A-Za-z0-9])|${AFTER_ESCAPE})`;
// A number inside a UUID, a digest or a decimal fraction is not a number of its own.
const NUMBER_START = String.raw`(?:(?<!\w|[0-9A-Fa-f]{4}-|\d\.)|(?<=\\[nrt]))`;
const NUMBER_END = String.raw`(?!\w|-[0-9A-Fa-f]{4}|\.\d)`;
const ASSIGNED = String.raw`\\?["']?\]?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?`;
const OAUTH_NAME = "(?:(?:access|refresh|id|oauth)[_-]?token|client[_-]?secret)";
const AWS_NAME = "(?:secret[_-]?access[_-]?key|aws_?secret_?key|session_?token|amz-security-token)";

function pattern(kind: string, source: string, accept?: Pattern["accept"], flags = "g"): Pattern {
  // The engine keeps a stack entry per character of {n,}, and none for *, so only the latter survives megabytes.
  return { kind, regex: new RegExp(source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*"), flags), accept };
}

const LONGEST_IDENTIFIER = 100;
/** A word, or several in camel case. */
const WORDS = /^(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{1,15})*|[A-Z]{1,15})\d?$/;

/** Tells a token from a word, and from a name in code such as `nextToken2` or `reply.access_token`. */
function looksRandom(value: string): boolean {
  if (value.length > LONGEST_IDENTIFIER) return true;
  const parts = value.split(/[._]/).filter(Boolean);
  const isName = (parts.length > 1 || /[a-z]{3}[A-Z][a-z]{2}/.test(value)) && parts.every((part) => WORDS.test(part));
  return !isName && (/\d/.test(value) || value.length >= 32);
}

/** False for a variable, a template's placeholder or a mask. */
function isLiteral(value: string): boolean {
  return !/^(?:\$[A-Za-z_]+|\$[A-Z_][A-Z0-9_]*|\$?\{[\w.[\]']+\}|\$?\{\{.*\}\}|\*+|%s)$/.test(value);
}

// Each one either fails within a bounded distance or can start only once in a run of its own characters.
const PATTERNS: readonly Pattern[] = [
  pattern("remit_token", String.raw`rm[irst]_[\w-]{40,}`),
  pattern("anthropic_key", String.raw`${START}sk-ant-[\w-]{16,}`),
  pattern("openai_key", String.raw`${START}sk-(?:(?:proj|svcacct|admin|None)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
  pattern("aws_key", `${START}(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])`),
  pattern("aws_key", `${AWS_NAME}(?:${ASSIGNED}|>| ["']?)(?<secret>[A-Za-z0-9/+=%]{40,})`, undefined, "gi"),
  pattern("stripe_key", `${START}[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,}`),
  pattern("webhook_secret", "whsec_[A-Za-z0-9+/=]{20,}"),
  pattern("slack_token", `${START}(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}`, (value) => /\d/.test(value)),
  pattern("slack_token", String.raw`hooks\.slack\.com/(?:services|workflows|triggers)/(?<secret>[A-Za-z0-9/]{20,})`),
  pattern("github_token", String.raw`gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`),
  pattern("jwt", String.raw`(?:(?<![\w-])|${AFTER_ESCAPE})eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*`),
  pattern("oauth_token", String.raw`${START}(?:ya29\.|1//0|GOCSPX-)[\w.-]{20,}`),
  pattern("oauth_token", String.raw`${OAUTH_NAME}${ASSIGNED}(?<secret>[\w.~+/%-]{12,}=*)`, looksRandom, "gi"),
  pattern(
    "bearer_token",
    String.raw`authorization${ASSIGNED}(?:bearer|basic|token) {1,8}(?<secret>[\w.~+/-]{8,}=*)`,
    (value) => !/^[A-Z_]+$/.test(value),
    "gi",
  ),
  pattern("bearer_token", String.raw`bearer {1,8}(?<secret>[\w.~+/-]{12,}=*)`, looksRandom, "gi"),
  pattern(
    "url_password",
    String.raw`://[^\s:/?#"<>[]{0,256}:(?!\d{1,5}[?#])(?<secret>[^\s/"<>]{1,4096})(?=@)`,
    isLiteral,
  ),
  pattern(
    "card",
    String.raw`${NUMBER_START}(?:\d{13,19}|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))${NUMBER_END}`,
    isCardNumber,
  ),
  pattern("cpf", String.raw`${NUMBER_START}(?:\d{3}\.\d{3}\.\d{3}-\d\d|\d{9}-?\d\d)${NUMBER_END}`, isCpf),
  pattern(
    "cnpj",
    String.raw`${NUMBER_START}(?:[0-9A-Z]{2}\.[0-9A-Z]{3}\.[0-9A-Z]{3}/[0-9A-Z]{4}-\d\d|\d{14})${NUMBER_END}`,
    isCnpj,
  ),
];

const SHORTEST_MATCH = 6;
const OAUTH_MEMBER = new RegExp(`${OAUTH_NAME}$`, "i");
const AWS_MEMBER = new RegExp(`${AWS_NAME}$`, "i");

export function findPatterns(text: string): SecretSpan[] {
  if (text.length < SHORTEST_MATCH) return [];
  const spans = text.includes("PRIVATE KEY") ? findPrivateKeys(text) : [];
  for (const { kind, regex, accept } of PATTERNS) {
    regex.lastIndex = 0;
    for (let match = regex.exec(text); match; match = regex.exec(text)) {
      const secret = match.groups?.secret ?? match[0];
      if (accept?.(secret) ?? true) spans.push({ start: regex.lastIndex - secret.length, end: regex.lastIndex, kind });
    }
  }
  return spans;
}

/** The kind of secret that a JSON member holds, when only its name gives it away. */
export function kindOfMember(name: string, value: string): string | undefined {
  if (value.length < 12 || /[^\w.~+/%=-]/.test(value)) return undefined;
  if (OAUTH_MEMBER.test(name)) return "oauth_token";
  return AWS_MEMBER.test(name) ? "aws_key" : undefined;
}

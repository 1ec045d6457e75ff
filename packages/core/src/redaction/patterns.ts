import { isCardNumber, isCnpj, isCpf } from "./check-digits.ts";
import { isLiteral, isMixed, isToken, looksRandom } from "./look.ts";
import { findKeyLines } from "./private-keys.ts";
import type { SecretSpan } from "./span.ts";

interface Pattern {
  kind: string;
  /** Hides the group named `secret`, which must end the match, or else the whole match. */
  regex: RegExp;
  accept?: (secret: string) => boolean;
  overlaps?: true;
}

const START = "(?<![A-Za-z0-9])";
// A number inside a UUID, a digest or a decimal fraction is not a number of its own.
const NUMBER_START = String.raw`(?<!\w|[0-9A-Fa-f]{4}-|\d\.)`;
const NUMBER_END = String.raw`(?!\w|-[0-9A-Fa-f]{4}|\.\d)`;
const QUOTE = "[\"'`]?";
// As in most languages, in XML, and in a YAML list of names and values.
const SIGN = String.raw`[ \t]{0,40}(?:: ?str(?:ing)? ?=|=>|:=|[:=])|>|\s{1,40}value:`;
const ASSIGNED = String.raw`${QUOTE}\]?(?:${SIGN})[ \t]{0,40}${QUOTE}`;
const OAUTH_NAME = "(?:(?:access|refresh|id|auth|bearer)[_-]?token|(?:client|oauth_token)[_-]?secret)";
const AWS_NAME = "(?:secret[ _-]?access[ _-]?key|aws[_-]?secret[_-]?key|session_?token|amz-security-token)";
const AWS_ID = `${START}(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])`;
const AWS_SECRET = "(?<secret>[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+=])";
const BEARER = String.raw`(?<secret>(?:\d{1,10}\|)?[\w.~+/-]{8,}(?:[:!][\w.~+/-]+)?=*)`;
const NO_TOKEN = /^(?:[A-Z_]+|undefined|required|[Yy]our[\w-]+)$/;

function pattern(kind: string, source: string, accept?: Pattern["accept"], flags = "g"): Pattern {
  // The engine keeps a stack entry per character of {n,}, and none for *, so only the latter survives megabytes.
  return { kind, regex: new RegExp(source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*"), flags), accept };
}

/** A number that fails its check can overlap one that passes, as when a year stands before a card's four groups. */
function number(kind: string, source: string, accept: Pattern["accept"]): Pattern {
  return { ...pattern(kind, `${NUMBER_START}(?:${source})${NUMBER_END}`, accept), overlaps: true };
}

// Each one either fails within a bounded distance or uses up all that it has read, so their time is linear.
const PATTERNS: readonly Pattern[] = [
  pattern("remit_token", String.raw`${START}rm[girst]_[\w-]{40,}`, (value) => /[A-Z]/.test(value)),
  pattern("anthropic_key", String.raw`${START}sk-ant-[\w-]{16,}`),
  pattern("openai_key", String.raw`${START}sk-(?:(?:proj|svcacct|admin|None)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
  pattern("aws_key", AWS_ID),
  pattern("aws_key", String.raw`${AWS_ID}[\s,:"']{1,8}${AWS_SECRET}`, isMixed),
  pattern("aws_key", `secret[_-]?key${ASSIGNED}${AWS_SECRET}`, isMixed, "gi"),
  pattern(
    "aws_key",
    String.raw`${AWS_NAME}(?: \[None\])?(?:${ASSIGNED}| ${QUOTE})(?<secret>[A-Za-z0-9/+=%]{40,})`,
    undefined,
    "gi",
  ),
  pattern("stripe_key", `${START}[sr]k_(?:live|test|prod|org)_[A-Za-z0-9]{10,}`),
  pattern("webhook_secret", "whsec_[A-Za-z0-9+/=]{20,}"),
  pattern("slack_token", `${START}(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}`, (value) => /\d/.test(value)),
  pattern("slack_token", String.raw`hooks\.slack\.com/(?:services|workflows|triggers)/(?<secret>[A-Za-z0-9/]{20,})`),
  pattern("github_token", String.raw`${START}gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`),
  // Signed, it has three parts. Encrypted, it has five, and the second can be empty.
  pattern("jwt", String.raw`${START}eyJ[\w-]{8,}(?:\.[\w-]*){0,2}(?:\.[\w-]+){0,2}`, (value) =>
    /^[^.]+\.(?:[^.]{2}[^.]*\.|\.[^.]{8})/.test(value),
  ),
  // A whole PEM file in base64, as Kubernetes keeps one.
  pattern("private_key", "LS0tLS1CRUdJTi[A-Za-z0-9+/]{42,}=*", (value) =>
    atob(value.slice(0, 56)).includes("PRIVATE KEY"),
  ),
  pattern("oauth_token", String.raw`${START}(?:ya29\.|1//0|GOCSPX-)[\w.-]{20,}`),
  pattern(
    "oauth_token",
    String.raw`(?:${OAUTH_NAME}${ASSIGNED}|--${OAUTH_NAME} ${QUOTE})(?<secret>[\w.~+/%-]{12,}=*)`,
    looksRandom,
    "gi",
  ),
  pattern(
    "bearer_token",
    String.raw`authorization(?:${ASSIGNED}|["'], ?["'])(?:bearer|basic|token|oauth)[ \t]{1,8}${BEARER}`,
    (value) => !NO_TOKEN.test(value),
    "gi",
  ),
  pattern("bearer_token", String.raw`bearer {1,8}${BEARER}`, (value) => value.length >= 12 && looksRandom(value), "gi"),
  pattern("bearer_token", String.raw`(?:\btoken|[A-Z]_TOKEN)${ASSIGNED}(?<secret>[\w+/-]{24,}=*)`, isToken),
  // Neither a port nor an image's tag is a password.
  pattern(
    "url_password",
    String.raw`://[^\s:/?#"<>[]{0,256}:(?!\d{1,5}[?#,;'])(?<secret>[^\s/"<>]{1,4096})(?=@(?!sha256:))`,
    isLiteral,
  ),
  // A generated password can hold a slash, which nobody encoded.
  pattern(
    "url_password",
    String.raw`://[\w-]{2,64}:(?!\d{0,5}/[a-z]+/)(?<secret>[A-Za-z0-9+/=]{16,256})(?=@\w)`,
    isToken,
  ),
  pattern("url_password", "://(?<secret>[A-Za-z0-9]{32,256})(?=(?::|:x-oauth-basic)?@)", looksRandom),
  pattern(
    "url_password",
    String.raw`[?&;](?:password|passwd|pwd)=(?<=://[^\s"'<>]{1,300})(?<secret>[^\s&;"'<>\x60]{1,256})`,
    isLiteral,
    "gi",
  ),
  number("card", String.raw`\d{13,19}|\d{4}([ .\xa0-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})`, isCardNumber),
  number("cpf", String.raw`\d{3}\.\d{3}\.\d{3}-\d\d|\d{9}-?\d\d`, isCpf),
  number("cnpj", String.raw`(?:[0-9A-Z]{2}\.[0-9A-Z]{3}\.[0-9A-Z]{3}|\d{8})/[0-9A-Z]{4}-\d\d|\d{14}`, isCnpj),
];

const SHORTEST_MATCH = 6;
const OAUTH_MEMBER = new RegExp(`${OAUTH_NAME}$`, "i");
const AWS_MEMBER = new RegExp(`${AWS_NAME}$`, "i");

export function findPatterns(text: string): SecretSpan[] {
  if (text.length < SHORTEST_MATCH) return [];
  const spans = findKeyLines(text);
  for (const { kind, regex, accept, overlaps } of PATTERNS) {
    regex.lastIndex = 0;
    for (let match = regex.exec(text); match; match = regex.exec(text)) {
      const secret = match.groups?.secret ?? match[0];
      if (accept?.(secret) ?? true) spans.push({ start: regex.lastIndex - secret.length, end: regex.lastIndex, kind });
      else if (overlaps) regex.lastIndex = match.index + 1;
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

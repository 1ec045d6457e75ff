import type { Finding } from "@remit/contracts";
import { UNREAD } from "../redaction/own.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { SecretSpan } from "../redaction/span.ts";
import { type FileChange, Unreadable } from "./patch.ts";

const LOOKS_LIKE: Record<string, string> = {
  remit_token: "a Remit token",
  anthropic_key: "an Anthropic key",
  openai_key: "an OpenAI key",
  aws_key: "an AWS key",
  stripe_key: "a Stripe key",
  webhook_secret: "a webhook secret",
  slack_token: "a Slack token",
  github_token: "a GitHub token",
  jwt: "a JWT",
  oauth_token: "an OAuth token",
  bearer_token: "a bearer token",
  url_password: "a password in a URL",
  private_key: "a private key",
  card: "a card number",
  cpf: "a CPF",
  cnpj: "a CNPJ",
};

function secretAt(path: string, line: number | null, { kind }: SecretSpan, lead = "It adds"): Finding {
  const what =
    kind === "secret"
      ? "one of the run's own credentials"
      : kind.startsWith("own:")
        ? `a match of the pattern ${kind.slice("own:".length)}`
        : `what looks like ${LOOKS_LIKE[kind] ?? "a secret"}`;
  return { cause: "secret", path, line, detail: `${lead} ${what}.` };
}

/** In order. Of spans that overlap, the first stands for all. */
function spansIn({ find }: Redactor, text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const span of find(text).sort((a, b) => a.start - b.start)) {
    if (span.kind === UNREAD) throw new Unreadable("the organisation's patterns took too long over it");
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

/** Gives the line, from 0, of each offset that it is asked for in rising order. */
function lineCounter(text: string): (offset: number) => number {
  let [line, end] = [0, text.indexOf("\n")];
  return (offset) => {
    for (; end !== -1 && end < offset; line++) end = text.indexOf("\n", end + 1);
    return line;
  };
}

export function* secretsInName(redactor: Redactor, path: string): Generator<Finding> {
  for (const span of spansIn(redactor, path)) yield secretAt(path, null, span, "Its name holds");
}

export function* secretsInContent(redactor: Redactor, path: string, text: string): Generator<Finding> {
  const lineAt = text.includes("\0") ? null : lineCounter(text);
  const spans = spansIn(redactor, text);
  for (const span of spans) yield secretAt(path, lineAt && lineAt(span.start) + 1, span);
  if (lineAt || spans.length > 0) return;
  // In UTF-16, ASCII has a NUL beside each character.
  for (const span of spansIn(redactor, text.replaceAll("\0", ""))) yield secretAt(path, null, span);
}

function sideOf(lines: string[]): string {
  return lines.map((line) => line.slice(1)).join("\n");
}

/** Only what the change adds: a secret that the file's changed parts had before was moved, or merely stands nearby. */
export function* secretsInHunks(redactor: Redactor, { path, hunks }: FileChange): Generator<Finding> {
  let before: Set<string> | undefined;
  const hadBefore = (): Set<string> => {
    const text = sideOf(hunks.flatMap(({ lines }) => lines.filter((line) => !line.startsWith("+"))));
    return new Set(spansIn(redactor, text).map(({ start, end }) => text.slice(start, end)));
  };
  for (const { start, lines } of hunks) {
    const text = sideOf(lines.filter((line) => !line.startsWith("-")));
    const lineAt = lineCounter(text);
    for (const span of spansIn(redactor, text)) {
      before ??= hadBefore();
      if (!before.has(text.slice(span.start, span.end))) yield secretAt(path, start + lineAt(span.start), span);
    }
  }
}

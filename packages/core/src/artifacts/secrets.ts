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

/** A long text is read in pieces, each with enough on both sides to hold any secret that starts in it. */
const PIECE = 256 * 1024;
const MARGIN = 16 * 1024;

export interface Reader {
  redactor: Redactor;
  /** Awaited between pieces of the work, so that the process can see to other things. */
  pause?: () => Promise<unknown>;
}

/** In order. Of spans that overlap, the first stands for all. */
async function spansIn({ redactor, pause }: Reader, text: string): Promise<SecretSpan[]> {
  const spans: SecretSpan[] = [];
  for (let at = 0; at < text.length; at += PIECE) {
    await pause?.();
    const from = Math.max(0, at - MARGIN);
    for (const found of redactor.find(text.slice(from, at + PIECE + MARGIN)).sort((a, b) => a.start - b.start)) {
      if (found.kind === UNREAD) throw new Unreadable("the organisation's patterns took too long over it");
      const [start, end, last] = [from + found.start, from + found.end, spans.at(-1)];
      if (start < at || start >= at + PIECE) continue;
      if (last && start < last.end) last.end = Math.max(last.end, end);
      else spans.push({ ...found, start, end });
    }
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

export async function* secretsInName(reader: Reader, path: string): AsyncGenerator<Finding> {
  for (const span of await spansIn(reader, path)) yield secretAt(path, null, span, "Its name holds");
}

export async function* secretsInContent(reader: Reader, path: string, text: string): AsyncGenerator<Finding> {
  const lineAt = text.includes("\0") ? null : lineCounter(text);
  const spans = await spansIn(reader, text);
  for (const span of spans) yield secretAt(path, lineAt && lineAt(span.start) + 1, span);
  if (lineAt || spans.length > 0) return;
  // In UTF-16, ASCII has a NUL beside each character.
  for (const span of await spansIn(reader, text.replaceAll("\0", ""))) yield secretAt(path, null, span);
}

function sideOf(lines: string[]): string {
  return lines.map((line) => line.slice(1)).join("\n");
}

/** Only what the change adds: a secret that the file's changed parts had before was moved, or merely stands nearby. */
export async function* secretsInHunks(reader: Reader, { path, hunks }: FileChange): AsyncGenerator<Finding> {
  let before: Set<string> | undefined;
  const hadBefore = async (): Promise<Set<string>> => {
    const text = sideOf(hunks.flatMap(({ lines }) => lines.filter((line) => !line.startsWith("+"))));
    return new Set((await spansIn(reader, text)).map(({ start, end }) => text.slice(start, end)));
  };
  for (const { start, lines } of hunks) {
    const text = sideOf(lines.filter((line) => !line.startsWith("-")));
    const lineAt = lineCounter(text);
    for (const span of await spansIn(reader, text)) {
      before ??= await hadBefore();
      if (!before.has(text.slice(span.start, span.end))) yield secretAt(path, start + lineAt(span.start), span);
    }
  }
}

/** A stretch of text to hide, with the end excluded. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
}

export function marker(kind: string): string {
  return `[REDACTED:${kind}]`;
}

/** Overlapping spans become one, so that hiding one secret never leaves part of another. */
export function hideSpans(text: string, spans: SecretSpan[]): string {
  let result = "";
  let done = 0;
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    if (span.start >= done) result += text.slice(done, span.start) + marker(span.kind);
    done = Math.max(done, span.end);
  }
  return result + text.slice(done);
}

/** Shortens text for a record, keeping both ends. Cap after redacting: a secret cut in half is not recognised. */
export function capText(value: string, max: number, alreadyLeftOut = 0): string {
  if (value.length <= max) return value;
  const tail = Math.floor(max / 4);
  const left = `\n[… ${alreadyLeftOut + value.length - max} characters left out …]\n`;
  return `${value.slice(0, max - tail)}${left}${value.slice(value.length - tail)}`.toWellFormed();
}

const MAX_REDACTED = 512 * 1024;

/** Redacts and caps. Of a very long text only the ends are searched, since no more of it is kept. */
export function capRedacted(redact: (text: string) => string, value: string, max: number): string {
  const end = MAX_REDACTED / 2;
  const read = value.length > MAX_REDACTED ? `${value.slice(0, end)}\n[…]\n${value.slice(-end)}` : value;
  return capText(redact(read), max, value.length - read.length);
}

/** Caps every string in a JSON value. */
export function capStrings<Value>(value: Value, max: number): Value {
  const json = JSON.stringify(value);
  const cap = (_key: string, item: unknown): unknown => (typeof item === "string" ? capText(item, max) : item);
  return JSON.parse(json.length <= max ? json : JSON.stringify(value, cap)) as Value;
}

/** For text that is yet to be redacted: its beginning, without the word that the cut would split. */
export function headOf(value: string, max: number): string {
  if (value.length <= max) return value;
  const end = Math.max(...[" ", "\t", "\n"].map((gap) => value.lastIndexOf(gap, max)));
  return value.slice(0, end > 0 ? end : max).toWellFormed();
}

/** A whole number that would lose digits, as a long id does, is kept as text. */
function exactly(_name: string, value: unknown, { source = "" }: { source?: string } = {}): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value;
}

/** Throws SyntaxError, or RangeError for a text with such a number that is nested thousands deep. */
export function parsePayload(text: string): unknown {
  return JSON.parse(text, /\d{16}/.test(text) ? exactly : undefined);
}

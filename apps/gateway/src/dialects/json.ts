export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined unless the text is a JSON object. */
export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A name from a request or a reply, fit for a message. */
export function quoted(name: unknown): string {
  return typeof name === "string"
    ? JSON.stringify(name.slice(0, 100))
    : `(${name === undefined ? "missing" : "not text"})`;
}

/** A sub-agent's id from a header, if it is fit to record. */
export function agentId(header: unknown): string | null {
  return typeof header === "string" && /^[\w.@-]{1,100}$/.test(header) ? header : null;
}

export function eventText(data: Fields): string {
  return `event: ${String(data.type)}\ndata: ${JSON.stringify(data)}\n\n`;
}

/** The words of an error, which both providers give as a message with a type or a code. */
export function describeError(error: unknown): string {
  if (!isFields(error) || typeof error.message !== "string") return "no explanation in the provider's format";
  const kind = [error.code, error.type].find((one) => typeof one === "string");
  return kind ? `${kind}: ${error.message}` : error.message;
}

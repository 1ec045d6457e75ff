export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function nestedDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return limit === 0 || Object.values(value).some((member) => nestedDeeperThan(member, limit - 1));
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

/** Shortens text for a record, keeping both ends. Cap after redacting: a secret cut in half is not recognised. */
export function capText(value: string, max: number): string {
  if (value.length <= max) return value;
  const tail = Math.floor(max / 4);
  const left = `\n[… ${value.length - max} characters left out …]\n`;
  return `${value.slice(0, max - tail)}${left}${value.slice(value.length - tail)}`.toWellFormed();
}

/** Caps every string in a JSON value. */
export function capStrings<Value>(value: Value, max: number): Value {
  const json = JSON.stringify(value, (_key, item: unknown) => (typeof item === "string" ? capText(item, max) : item));
  return JSON.parse(json) as Value;
}

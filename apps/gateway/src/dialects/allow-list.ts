import type { RunSpec } from "@remit/contracts";
import { type Incoming, Refusal } from "./dialect.ts";
import { type Fields, isFields, parseFields, quoted } from "./json.ts";
import { countValues, VALUE_BYTES } from "./shape.ts";

/** For each kind of thing that a request can hold, lines of the names that pass. */
export type Listed<Kind extends string> = Record<Kind, readonly string[]>;

export interface AllowList<Kind extends string> {
  has(kind: Kind, name: unknown): boolean;
  /** The members that are listed. */
  only(kind: Kind, value: Fields): Fields;
  /** This and the checks below throw a Refusal that names what is not listed. */
  name(kind: Kind, name: unknown): void;
  keys(kind: Kind, value: Fields): void;
  /** A header of names with commas between them. */
  header(kind: Kind, value: string): void;
}

export function namesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.split(" "));
}

/** The operator adds `kind:name` to every dialect's list, or `dialect:kind:name` to one. */
export function allowList<Kind extends string>(
  dialect: RunSpec["model"]["dialect"],
  listed: Listed<Kind>,
): (extra: readonly string[]) => AllowList<Kind> {
  const own = new Map(
    Object.entries<readonly string[]>(listed).map(([kind, lines]) => [kind, new Set(namesIn(lines))]),
  );
  return (extra) => {
    function has(kind: Kind, name: unknown): boolean {
      if (typeof name !== "string") return false;
      if (own.get(kind)?.has(name)) return true;
      return extra.includes(`${kind}:${name}`) || extra.includes(`${dialect}:${kind}:${name}`);
    }
    function check(kind: Kind, name: unknown): void {
      if (has(kind, name)) return;
      const fix = `An operator can add ${dialect}:${kind}:NAME to REMIT_FACADE_ALLOW.`;
      throw new Refusal(`Remit does not pass on the ${kind.replaceAll("_", " ")} ${quoted(name)}. ${fix}`);
    }
    return {
      has,
      only: (kind, value) => Object.fromEntries(Object.entries(value).filter(([key]) => has(kind, key))),
      name: check,
      keys: (kind, value) => Object.keys(value).forEach((key) => check(kind, key)),
      header: (kind, value) => value.split(",").forEach((one) => one.trim() && check(kind, one.trim())),
    };
  };
}

export function objectsIn(value: unknown, what: string): Fields[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value) && value.every(isFields)) return value;
  throw new Refusal(`${what} must be a list of objects.`);
}

/** Reads a request's body, and checks what is the same in every dialect. */
export function readBody({ body: bytes, weigh }: Incoming, model: string): Fields {
  const text = bytes.toString();
  // A compressed body would be counted as nonsense.
  const values = /^\s*\{/.test(text) ? countValues(text) : null;
  if (values !== null) weigh?.(values * VALUE_BYTES);
  const body = values === null ? undefined : parseFields(text);
  if (!body) throw new Refusal("The request must be a JSON object, and not compressed.");
  if (body.model !== model) throw new Refusal(`This run may use only the model ${model}, not ${quoted(body.model)}.`);
  if (typeof (body.stream ?? false) !== "boolean") throw new Refusal("stream must be true or false.");
  return body;
}

export function checkOutputLimit(field: string, value: unknown): void {
  if (!Number.isSafeInteger(value) || Number(value) < 1) throw new Refusal(`${field} must be a positive whole number.`);
}

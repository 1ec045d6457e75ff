import { ResourceDocument } from "@remit/contracts";
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { isRecord } from "../json.ts";
import type { Path } from "./locate.ts";

export interface Fault {
  path: Path;
  part?: "key";
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text; put it in quotes",
  number: "a number, with no quotes or unit",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

export function closest(word: unknown, choices: readonly string[]): string | undefined {
  if (typeof word !== "string" || word.length > 64) return undefined;
  const scored = choices.map((choice) => ({ choice, cost: distance(word.toLowerCase(), choice.toLowerCase()) }));
  const [best] = scored.sort((a, b) => a.cost - b.cost);
  if (best && best.cost <= Math.max(2, Math.floor(best.choice.length / 3))) return best.choice;
  return word.length < 3 ? undefined : choices.find((choice) => choice.startsWith(word) || word.startsWith(choice));
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>((at, step) => (typeof at === "object" && at ? Reflect.get(at, step) : undefined), root);
}

function keysAt(schema: z.core.$ZodType | undefined, path: Path): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return keysAt(schema.unwrap(), path);
  const [step, ...rest] = path;
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return step === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(step)], rest);
}

function showPath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step).slice(0, 100)}`));
  return steps.join("").replace(/^\./, "") || "a resource";
}

function oneOf(path: Path, given: unknown, choices: readonly string[]): string {
  const guess = closest(given, choices);
  const rule = `${given === undefined ? "is missing; it " : ""}must be one of ${choices.join(", ")}`;
  return `${showPath(path)} ${rule}${guess ? `; did you mean "${guess}"?` : ""}`;
}

const isSecret = (key: unknown): boolean => key === "secret" || key === "webhook_secret";

function unknownKey(path: Path, key: string, known: readonly string[]): Fault {
  const guess = closest(key, known);
  // A secret pasted in the wrong place becomes a key.
  const hidden = path.some(isSecret) ? !guess : !/^[\w -]{1,32}$/.test(key);
  const advice = guess ? `did you mean "${guess}"?` : `the keys here are ${known.join(", ")}`;
  return { path: [...path, key], part: "key", message: `unknown key${hidden ? "" : ` "${key}"`}; ${advice}` };
}

function describe(issue: z.core.$ZodIssue, given: unknown): string {
  const name = showPath(issue.path);
  switch (issue.code) {
    case "invalid_type":
      if (given === undefined) return `${name} is missing; add it`;
      if (isSecret(issue.path.at(-1))) return `${name} must be written as { from_env: NAME }`;
      if (issue.message.startsWith("must")) return `${name} ${issue.message}`;
      return `${name} must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return issue.message.startsWith("must")
        ? `${name} ${issue.message}`
        : oneOf(issue.path, given, issue.values.map(String));
    case "invalid_key":
      return `a key of ${showPath(issue.path.slice(0, -1))} ${issue.issues[0]?.message ?? "is not valid"}`;
    case "too_small":
      if (issue.origin === "array" || issue.origin === "string") return `${name} is empty; fill it in or remove it`;
      return `${name} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big": {
      const unit = issue.origin === "array" ? " items" : issue.origin === "string" ? " characters" : "";
      return `${name} must be at most ${issue.maximum}${unit}`;
    }
    default:
      return `${name}${/^(?:must|is|needs) /.test(issue.message) ? "" : ":"} ${issue.message}`;
  }
}

/** Checks a value against its kind's schema. No message quotes a value. */
export function checkResource(value: unknown): { document: ResourceDocument } | { faults: Fault[] } {
  if (!isRecord(value)) {
    return { faults: [{ path: [], message: "a resource must be a mapping with a kind, such as kind: Policy" }] };
  }
  const kind = valueAt(value, ["kind"]);
  const schema = ResourceDocument.options.find((option) => option.shape.kind.value === kind);
  if (!schema) {
    const misspelt = kind === undefined ? Object.keys(value).find((key) => closest(key, ["kind"])) : undefined;
    const kinds = ResourceDocument.options.map((option) => option.shape.kind.value);
    return {
      faults: [
        misspelt ? unknownKey([], misspelt, ["kind"]) : { path: ["kind"], message: oneOf(["kind"], kind, kinds) },
      ],
    };
  }
  const result = schema.safeParse(value);
  if (result.success) return { document: result.data };

  // A misspelt key also leaves the right one missing, which is the same mistake.
  const explained = new Set<string>();
  const faults: Fault[] = [];
  for (const issue of result.error.issues.filter((one) => one.code === "unrecognized_keys")) {
    const known = keysAt(schema, issue.path);
    for (const key of issue.keys.slice(0, 20)) {
      faults.push(unknownKey(issue.path, key, known));
      explained.add(showPath(issue.path)).add(showPath([...issue.path, closest(key, known) ?? key]));
    }
  }
  for (const issue of result.error.issues) {
    const given = valueAt(value, issue.path);
    const follows = explained.has(showPath(issue.path)) && (given === undefined || issue.code === "custom");
    if (issue.code === "unrecognized_keys" || follows) continue;
    faults.push({
      path: issue.path,
      message: describe(issue, given),
      ...(issue.code === "invalid_key" && { part: "key" }),
    });
  }
  return { faults };
}

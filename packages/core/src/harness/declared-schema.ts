import { isRecord } from "../json.ts";
import { compilePattern, standardFault } from "../gate/schema.ts";
import type { Schema } from "./schemas.ts";

const MAX_CHARACTERS = 32_000;
const MAX_DEPTH = 16;
/** Counted with each reference written out, since that is the work of checking one value. */
const MAX_PARTS = 500;
const MAX_PATTERN_STEPS = 2000;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const ONE_SCHEMA = words("items contains additionalProperties propertyNames not if then else");
const LIST_OF_SCHEMAS = words("allOf anyOf oneOf prefixItems");
const NAMED_SCHEMAS = words("properties $defs definitions");
const PLAIN = words(`type enum const required dependentRequired minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties uniqueItems pattern
  format title description default examples deprecated readOnly writeOnly $comment $schema $ref`);
/** The validator acts on these, in ways whose work is not counted here. It takes any other word for a note. */
const UNCOUNTED =
  words(`patternProperties dependentSchemas dependencies unevaluatedItems unevaluatedProperties $id $anchor
  $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $async`);
const SCALARS = words("string number integer boolean");

class SchemaFault extends Error {}

/** In a `foreign` schema, which its user cannot edit, an unknown word is no slip, and a reference may lead anywhere within. */
interface Reading {
  root: Schema;
  foreign: boolean;
}

function checkPattern(pattern: string, at: string): void {
  let steps: number;
  try {
    steps = compilePattern(pattern).programSize();
  } catch {
    throw new SchemaFault(
      `${at}/pattern is not an RE2 regular expression, which has no look-around or back-references`,
    );
  }
  if (steps > MAX_PATTERN_STEPS) throw new SchemaFault(`${at}/pattern is too large; use maxLength for a long repeat`);
}

function referredTo({ root, foreign }: Reading, ref: unknown, at: string): unknown {
  if (foreign && typeof ref === "string" && /^#(\/[\w.$-]+)*$/.test(ref)) {
    const member = (within: unknown, key: string): unknown => Object.getOwnPropertyDescriptor(within ?? {}, key)?.value;
    return ref.split("/").slice(1).reduce<unknown>(member, root);
  }
  const [, group = "", name = ""] =
    /^#\/(\$defs|definitions)\/([\w.-]+)$/.exec(typeof ref === "string" ? ref : "") ?? [];
  const named = root[group];
  if (isRecord(named) && Object.hasOwn(named, name)) return named[name];
  throw new SchemaFault(`${at}/$ref must name one of the schema's own definitions, as #/$defs/NAME`);
}

function partsOf(reading: Reading, schema: Schema, at: string): [string, unknown][] {
  return Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (key === "$ref") return [[`${at}/$ref`, referredTo(reading, value, at)]];
    if (ONE_SCHEMA.has(key)) return [[`${at}/${key}`, value]];
    if (LIST_OF_SCHEMAS.has(key) || NAMED_SCHEMAS.has(key)) {
      return Object.entries(value ?? {}).map(([name, part]) => [`${at}/${key}/${name}`, part]);
    }
    if (PLAIN.has(key) || (reading.foreign && !UNCOUNTED.has(key))) return [];
    throw new SchemaFault(`${at} has the keyword ${JSON.stringify(key.slice(0, 100))}, which Remit does not check`);
  });
}

function checkParts(reading: Reading): void {
  const queue: [at: string, schema: unknown, depth: number][] = [["input_schema", reading.root, 0]];
  for (const [at, schema, depth] of queue) {
    if (depth > MAX_DEPTH) throw new SchemaFault(`input_schema refers to itself, or is nested over ${MAX_DEPTH} deep`);
    if (typeof schema === "boolean") continue;
    if (!isRecord(schema)) throw new SchemaFault(`${at} must be a schema`);
    if (typeof schema.pattern === "string") checkPattern(schema.pattern, at);
    // Any other items would be compared in pairs.
    if (schema.uniqueItems && !(isRecord(schema.items) && SCALARS.has(String(schema.items.type)))) {
      throw new SchemaFault(`${at}/uniqueItems needs items whose type is text, a number or a boolean`);
    }
    for (const [path, part] of partsOf(reading, schema, at)) queue.push([path, part, depth + 1]);
    if (queue.length > MAX_PARTS)
      throw new SchemaFault(`input_schema refers to itself, or has over ${MAX_PARTS} parts`);
  }
}

/** Why a tenant's schema cannot be used, or null. One that can is checked in time that is linear in the input. */
export function declaredSchemaFault(schema: Schema, foreign = false): string | null {
  if (JSON.stringify(schema).length > MAX_CHARACTERS) return `input_schema is over ${MAX_CHARACTERS} characters long`;
  if (schema.type !== "object" && schema.type !== "string") {
    return "input_schema needs `type: object`, or `type: string` for a freeform tool";
  }
  try {
    checkParts({ root: schema, foreign });
  } catch (error) {
    if (error instanceof SchemaFault) return error.message;
    throw error;
  }
  return standardFault(schema);
}

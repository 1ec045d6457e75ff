import { isRecord } from "../json.ts";
import type { ToolDefinition } from "@remit/contracts";
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";

type Schema = ToolDefinition["input_schema"];

interface Checker {
  validate: ValidateFunction;
  declares(key: string): boolean;
}

// One gateway serves every tenant, and a tenant can supply both the schema and the input.
const MAX_SIZE_PRODUCT = 2 ** 31;
const MAX_MATCHING_STEPS = 20_000_000;
let matchingSteps = 0;

class TooMuchWork extends Error {}

const MAX_CACHED = 500;
const checkers = new Map<string, Checker>();

/** The schemas that describe the top level: the root, and whatever it combines or refers to. */
function topLevel(root: Schema): Schema[] {
  const found = new Set([root]);
  for (const schema of found) {
    const path = typeof schema.$ref === "string" && schema.$ref.startsWith("#/") ? schema.$ref.slice(2) : null;
    const referred = path?.split("/").reduce<unknown>((at, key) => (isRecord(at) ? at[key] : undefined), root);
    for (const part of [schema.allOf, schema.anyOf, schema.oneOf, schema.then, schema.else, referred].flat()) {
      if (isRecord(part)) found.add(part);
    }
  }
  return [...found];
}

/** A tenant writes the pattern and a model the text, so matching must take linear time. */
export function compilePattern(pattern: string): RE2JS {
  return RE2JS.compile(RE2JS.translateRegExp(pattern));
}

const linearRegExp = Object.assign(
  (pattern: string) => {
    const compiled = compilePattern(pattern);
    function test(text: string): boolean {
      matchingSteps += (text.length + 1) * compiled.programSize();
      if (matchingSteps > MAX_MATCHING_STEPS) throw new TooMuchWork();
      return compiled.test(text);
    }
    // Ajv tells patterns apart by their text.
    return { test, toString: () => pattern };
  },
  { code: "compilePattern" },
);

function compile(schema: Schema): Checker {
  // An asynchronous validator returns a promise, which would read as a pass.
  const { $schema: _dialect, $async: _async, ...rest } = schema;
  // One instance each, so that an $id in one tenant's schema never resolves in another's.
  const ajv = new Ajv2020({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    meta: false,
    ownProperties: true,
    logger: false,
    code: { regExp: linearRegExp },
  });
  const keys = new Set(
    topLevel(schema).flatMap(({ properties }) => (isRecord(properties) ? Object.keys(properties) : [])),
  );
  return { validate: ajv.compile(rest), declares: (key) => keys.has(key) };
}

function checkerFor(schema: Schema): Checker {
  const text = JSON.stringify(schema);
  const checker = checkers.get(text) ?? compile(schema);
  checkers.delete(text);
  checkers.set(text, checker);
  const [oldest] = checkers.keys();
  if (checkers.size > MAX_CACHED && oldest !== undefined) checkers.delete(oldest);
  return checker;
}

let standard: Ajv2020 | undefined;

/** Where a schema breaks the JSON Schema standard, or null. */
export function standardFault({ $schema: _dialect, ...schema }: Schema): string | null {
  standard ??= new Ajv2020({ logger: false, validateFormats: false });
  const [error] = standard.validateSchema(schema) === true ? [] : (standard.errors ?? []);
  if (error) return `input_schema${error.instancePath} ${error.message}`;
  try {
    checkerFor(schema);
    return null;
  } catch (thrown) {
    return `input_schema cannot be used: ${(thrown as Error).message}`;
  }
}

/** What is wrong with the input, or null. Harnesses act on undeclared aliases, so an unknown key is always a fault. */
export function schemaFault(schema: Schema, input: unknown): string | null {
  const checker = checkerFor(schema);
  const unknown = isRecord(input) ? Object.keys(input).find((key) => !checker.declares(key)) : undefined;
  if (unknown !== undefined) return `it has no argument named ${JSON.stringify(unknown.slice(0, 200))}`;
  try {
    if (JSON.stringify(schema).length * JSON.stringify(input ?? null).length > MAX_SIZE_PRODUCT)
      throw new TooMuchWork();
    matchingSteps = 0;
    if (checker.validate(input)) return null;
  } catch (error) {
    if (error instanceof TooMuchWork) return "it is too large to check against this schema";
    throw error;
  }
  const [error] = checker.validate.errors ?? [];
  return `${error?.instancePath.slice(1, 200) || "the input"} ${error?.message ?? "is not valid"}`;
}

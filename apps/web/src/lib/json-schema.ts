import type { Schema } from "./openapi.ts";

export type Named = Record<string, Schema>;

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
}

/** What lies inside a value: the members of one kind of object, or of each of several. */
export interface Shape {
  /** What tells it from the others, such as `type: "run.created"`. */
  mark: string | undefined;
  fields: Field[];
}

/** `true` and a list of items, which stand for anything and for a tuple, have nothing to show. */
const single = (schema: unknown): Schema => (typeof schema === "object" && !Array.isArray(schema) ? { ...schema } : {});
const nameOf = ({ $ref }: Schema): string | undefined => $ref?.split("/").at(-1);

function variantsOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];
}

function fieldsOf({ properties = {}, required = [] }: Schema): Field[] {
  return Object.entries(properties).map(([name, one]) => ({
    name,
    schema: single(one),
    required: required.includes(name),
  }));
}

function labelOne(schema: Schema): string {
  if (schema.$ref) return nameOf(schema) ?? "";
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.type === "array") {
    const item = schema.prefixItems
      ? schema.prefixItems.map((one) => typeLabel(single(one))).join(", ")
      : typeLabel(single(schema.items));
    return schema.prefixItems ? `[${item}]` : `array of ${item}`;
  }
  if (schema.type === "object" && !schema.properties) return `map of ${typeLabel(single(schema.additionalProperties))}`;
  return schema.format ?? [schema.type ?? "any"].flat().join(" or ");
}

export function typeLabel(schema: Schema): string {
  return [...new Set(variantsOf(schema).map(labelOne))].join(" or ");
}

export function valuesOf(schema: Schema): unknown[] {
  return variantsOf(schema).flatMap((one) => one.enum ?? (one.items ? valuesOf(single(one.items)) : []));
}

export function limitsOf(schema: Schema): string[] {
  const [{ minimum, maximum, maxLength, maxItems, pattern, format } = {}] = variantsOf(schema);
  // Every integer has the bounds of JavaScript's, which say nothing.
  const isBound = (bound: number | undefined): boolean => bound !== undefined && Math.abs(bound) < 2 ** 31 - 1;
  return [
    schema.default !== undefined && `default ${JSON.stringify(schema.default)}`,
    isBound(minimum) && `at least ${minimum}`,
    isBound(maximum) && `at most ${maximum}`,
    maxLength !== undefined && `up to ${maxLength} characters`,
    maxItems !== undefined && !schema.prefixItems && `up to ${maxItems} items`,
    pattern !== undefined && !format && `matches ${pattern}`,
  ].filter((limit) => limit !== false);
}

export function shapesOf(schema: Schema, named: Named): Shape[] {
  return variantsOf(schema).flatMap((one): Shape[] => {
    if (one.$ref) return shapesOf(named[nameOf(one) ?? ""] ?? {}, named);
    if (one.type === "array") return shapesOf(single(one.items), named);
    if (one.type !== "object") return [];
    if (!one.properties) return shapesOf(single(one.additionalProperties), named);
    const fields = fieldsOf(one);
    const fixed = fields.find((field) => typeof field.schema.const === "string");
    return fields.length > 0 ? [{ mark: fixed && `${fixed.name}: ${JSON.stringify(fixed.schema.const)}`, fields }] : [];
  });
}

/** The least that fits the schema, with a name in capitals for each text to fill in. */
export function exampleOf(given: Schema, name: string): unknown {
  const [schema = {}] = variantsOf(given);
  const fixed = schema.const ?? schema.enum?.[0];
  if (fixed !== undefined) return fixed;
  if (schema.type === "integer" || schema.type === "number") return Math.max(schema.minimum ?? 1, 1);
  if (schema.type === "boolean") return true;
  if (schema.type === "array") return [exampleOf(single(schema.items), name)];
  if (schema.type !== "object") return name.toUpperCase();
  const needed = fieldsOf(schema).filter(({ required }) => required);
  return Object.fromEntries(needed.map((field) => [field.name, exampleOf(field.schema, field.name)]));
}

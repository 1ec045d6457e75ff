import { Bytes, ErasedEvent, type Route, routes } from "@remit/contracts";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { z } from "zod";
import { NAMED_SCHEMAS } from "../../apps/web/src/api/openapi.ts";

const NAMED = new Map<unknown, string>([...NAMED_SCHEMAS, [ErasedEvent, "ErasedEvent"]]);

const LOOK_UPS = `
export type RouteName = keyof Routes;
export type RouteInput<Name extends RouteName> = Routes[Name]["input"];
export type RouteOutput<Name extends RouteName> = Routes[Name]["output"];
`;

function jsonSchema(schema: z.ZodType, io: "input" | "output", itself = false): JSONSchema {
  return z.toJSONSchema(schema, {
    io,
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema: node }) {
      // The generator would spell a short list out as a tuple of each length.
      if (!Array.isArray(node.items)) for (const bound of ["minItems", "maxItems"]) delete node[bound];
      const name = io === "output" && !(itself && Object.is(zodSchema, schema)) && NAMED.get(zodSchema);
      const tsType = zodSchema === Bytes ? "ReadableStream<Uint8Array>" : name;
      if (tsType) node.tsType = tsType;
      else if (Object.keys(node).every((key) => key === "description")) node.tsType = "unknown";
    },
  }) as JSONSchema;
}

function objectOf(properties: Record<string, JSONSchema>, description?: string): JSONSchema {
  return { type: "object", properties, required: Object.keys(properties), ...(description && { description }) };
}

/** The API's types as plain declarations, so that whoever uses the client needs no zod, and reads them at a glance. */
export async function apiTypes(): Promise<string> {
  const described = Object.entries<Route>(routes).map(([name, { input, output, summary, permission }]) => {
    const sides = { input: jsonSchema(input, "input"), output: jsonSchema(output, "output") };
    return [name, objectOf(sides, `${summary}. Needs ${permission}.`)] as const;
  });
  const declared: [string, JSONSchema][] = [
    ...[...NAMED].map(([schema, name]): [string, JSONSchema] => [
      name,
      jsonSchema(schema as z.ZodType, "output", true),
    ]),
    ["Routes", objectOf(Object.fromEntries(described))],
  ];
  const options = { bannerComment: "", additionalProperties: false };
  const parts = await Promise.all(declared.map(([name, schema]) => compile(schema, name, options)));
  return parts.join("\n") + LOOK_UPS;
}

import type { z } from "zod";

export type Schema = z.core.JSONSchema.BaseSchema;

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required?: boolean;
  description?: string;
  schema: Schema;
}

interface Body {
  content?: Record<string, { schema: Schema }>;
}

interface Described {
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  parameters?: Parameter[];
  requestBody?: Body;
  responses: Record<string, Body>;
  servers?: { url: string }[];
  security?: object[];
}

/** As much of OpenAPI as Remit's own document uses. */
export interface OpenApi {
  servers: { url: string }[];
  tags: { name: string }[];
  paths: Record<string, Record<string, Described>>;
  components: { schemas: Record<string, Schema> };
}

export interface Content {
  type: string;
  schema: Schema;
}

export interface Operation {
  id: string;
  group: string;
  method: string;
  server: string;
  path: string;
  summary: string;
  description: string | undefined;
  takesToken: boolean;
  parameters: Parameter[];
  body: Content | undefined;
  status: string;
  reply: Content | undefined;
}

function contentOf(body: Body | undefined): Content | undefined {
  return Object.entries(body?.content ?? {}).map(([type, { schema }]) => ({ type, schema }))[0];
}

export function operationsOf({ paths, servers }: OpenApi): Operation[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) => {
      const [status = "200"] = Object.keys(described.responses);
      return {
        id: described.operationId,
        group: described.tags[0] ?? "",
        method: method.toUpperCase(),
        server: (described.servers ?? servers)[0]?.url ?? "",
        path,
        summary: described.summary,
        description: described.description,
        takesToken: described.security === undefined,
        parameters: described.parameters ?? [],
        body: contentOf(described.requestBody),
        status,
        reply: contentOf(described.responses[status]),
      };
    }),
  );
}

/** Those that have every word, in their name, address, summary or group. */
export function searchOperations(operations: Operation[], search: string): Operation[] {
  const words = search.toLowerCase().split(/\s+/);
  return operations.filter(({ id, method, path, summary, group }) => {
    const text = `${id} ${method} ${path} ${summary} ${group}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

import { z } from "zod";
import type { Permission } from "../permissions.ts";

/**
 * One operation of the HTTP API. Its input is a single object: `{name}` members come from the path, and the rest
 * from the query of a GET or DELETE, or else from the JSON body.
 */
export interface Route<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Below `/api/v1/orgs/{org}`. */
  path: string;
  summary: string;
  permission: Permission;
  input: Input;
  output: Output;
  /** Answers 201 and honours `Idempotency-Key`. */
  creates?: true;
  /** The media type of a request body that is bytes and not JSON. */
  takes?: string;
  /** The media type of a reply that is bytes and not JSON. */
  gives?: string;
  /** The name under which a browser saves the reply. `{name}` stands for that member of the path. */
  savedAs?: string;
}

export function route<Input extends z.ZodObject, Output extends z.ZodType>(
  definition: Route<Input, Output>,
): Route<Input, Output> {
  return definition;
}

export const Bytes = z.custom<ReadableStream<Uint8Array>>((value) => value instanceof ReadableStream);

/** A whole number that may arrive as the text of a query parameter. */
export function count(min: number, max: number): z.ZodCoercedNumber<number> {
  return z.coerce.number<number>().int().min(min).max(max);
}

/** A day, which starts at midnight UTC, or a time with its zone. */
export const Moment = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], {
    error: "must be a date such as 2026-01-31, or a time with its zone",
  })
  .refine((value) => value >= "1970" && value < "9999", { error: "must be between the years 1970 and 9998" });

export const PageQuery = {
  cursor: z.string().max(300).optional().describe("The `next_cursor` of the page before."),
  limit: count(1, 200).default(50),
};
export const EventQuery = { after: count(0, 2 ** 31 - 1).default(0), limit: count(1, 1000).default(500) };

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function page<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.infer<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

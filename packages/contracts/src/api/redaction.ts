import { z } from "zod";
import { Slug, text } from "../primitives.ts";
import { RedactionPattern } from "../redaction.ts";
import { route } from "./route.ts";

/** A pattern can spell out what it hides, so it is null for a caller who has neither `org:manage` nor `ledger:read`. */
const Patterns = z.object({ items: z.array(z.object({ name: z.string(), pattern: z.string().nullable() })) });

export const redactionRoutes = {
  listRedactionPatterns: route({
    method: "GET",
    path: "/redaction",
    summary: "List the organisation's own redaction patterns",
    permission: "org:read",
    input: z.strictObject({}),
    output: Patterns,
  }),
  saveRedactionPattern: route({
    method: "POST",
    path: "/redaction",
    summary: "Add a redaction pattern, or replace the one of that name",
    permission: "org:manage",
    input: RedactionPattern,
    output: Patterns,
  }),
  removeRedactionPattern: route({
    method: "DELETE",
    path: "/redaction/{name}",
    summary: "Remove a redaction pattern",
    permission: "org:manage",
    input: z.strictObject({ name: Slug }),
    output: Patterns,
  }),
  tryRedaction: route({
    method: "POST",
    path: "/redaction/try",
    summary: "Show how a text would be recorded, with one more pattern if that is given. Nothing is stored",
    permission: "org:manage",
    input: z.strictObject({
      text: text(20_000),
      pattern: RedactionPattern.shape.pattern.optional(),
      name: Slug.optional().describe("That pattern's name. It stands in for a saved one of the same name"),
    }),
    output: z.object({ text: z.string() }),
  }),
};

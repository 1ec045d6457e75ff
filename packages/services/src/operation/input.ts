import { RemitError } from "@remit/contracts";
import { z } from "zod";

const MAX_ISSUES = 10;

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => `${path.length > 0 ? `${path.join(".")}: ` : ""}${message}`.slice(0, 300));
  const hasStrays = parsed.error.issues.some(({ code, path }) => code === "unrecognized_keys" && path.length === 0);
  const known = hasStrays && schema instanceof z.ZodObject ? Object.keys(schema.shape).join(", ") : "";
  throw new RemitError("invalid_input", `${faults.join("; ")}.${known && ` It takes: ${known}.`}`);
}

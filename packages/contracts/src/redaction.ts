import { z } from "zod";
import { Slug, text } from "./primitives.ts";

/** An organisation's own kind of secret, in RE2 syntax. */
export const RedactionPattern = z.strictObject({ name: Slug, pattern: text(500).min(1) });
export type RedactionPattern = z.infer<typeof RedactionPattern>;

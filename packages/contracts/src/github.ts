import { z } from "zod";
import { Name, text } from "./primitives.ts";

/** The keys of a trigger of the type `github`. */
export const GITHUB_TRIGGER = {
  /** A github connection that is an App. */
  connection: Name.optional(),
  /** Globs over `owner/name`. */
  repositories: z.array(text(200).min(1)).min(1).max(100).optional(),
  events: z
    .array(z.enum(["pull_request", "label", "mention"]))
    .min(1)
    .optional(),
  /** For the event `label`. */
  labels: z.array(text(50).min(1)).min(1).max(50).optional(),
} as const;

import { z } from "zod";
import { ModelName } from "./connection-document.ts";
import { Name, Slug, text } from "./primitives.ts";
import { TriggerType } from "./trigger-document.ts";

export const TemplateName = z.enum([
  "review-pull-requests",
  "triage-failed-build",
  "audit-dependencies",
  "investigate-ticket",
]);
export type TemplateName = z.infer<typeof TemplateName>;

export const TemplateChoices = z.strictObject({
  /** Of the agent, the policy and the trigger. Left out, it is the template's. */
  name: Name.optional(),
  team: Slug.optional(),
  /** The model's. Its type decides the harness. */
  connection: Name,
  model: ModelName.optional(),
  /** One that exists, in place of the template's own. */
  policy: Name.optional(),
  repository: Name.optional(),
  /** The connection of a GitHub App. */
  github: Name.optional(),
  /** Globs over `owner/name`. */
  repositories: z.array(text(200).min(1)).min(1).max(100).optional(),
  timezone: text(100).optional(),
  /** Opened to the agent, for audit tools to ask. */
  registry_host: text(200).min(1).optional(),
});
export type TemplateChoices = z.infer<typeof TemplateChoices>;

export const Template = z.object({
  name: TemplateName,
  title: z.string(),
  about: z.string(),
  type: TriggerType,
  /** The choices that it cannot do without, besides `connection`. */
  needs: z.array(TemplateChoices.keyof()),
  /** Those that only it has a use for. */
  takes: z.array(TemplateChoices.keyof()),
});
export type Template = z.infer<typeof Template>;

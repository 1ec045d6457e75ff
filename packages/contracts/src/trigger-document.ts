import { z } from "zod";
import { SecretInput } from "./connection-document.ts";
import { TrustTier } from "./gate.ts";
import { GITHUB_TRIGGER } from "./github.ts";
import { BudgetDocument } from "./policy.ts";
import { DocumentVersion, Name, Slug, text } from "./primitives.ts";
import { PublishRequest } from "./publishing.ts";

export const TriggerType = z.enum(["api", "webhook", "schedule", "github"]);
export type TriggerType = z.infer<typeof TriggerType>;

const HeaderName = z.string().regex(/^[A-Za-z0-9-]{1,100}$/, "must be a header name");

/** The keys that only one type of trigger has. */
export const TRIGGER_KEYS = {
  api: {},
  webhook: {
    /** Left out, it is `standard`: Standard Webhooks. */
    signature: z.enum(["standard", "hmac"]).optional(),
    /** For `hmac`: the header that holds the body's HMAC-SHA-256. */
    signature_header: HeaderName.optional(),
    /** For `hmac`: the header that names a delivery. Left out, a delivery is known by its body. */
    id_header: HeaderName.optional(),
    /** Left out means keep, or at first generate. */
    secret: SecretInput.optional(),
  },
  schedule: {
    cron: text(200).trim().min(1).optional(),
    /** Left out, it is UTC. */
    timezone: text(100).optional(),
    /** What becomes of the times that passed while no worker ran. Left out, they are skipped. */
    missed: z.enum(["skip", "catch_up"]).optional(),
  },
  github: GITHUB_TRIGGER,
} as const;

export const TriggerDocument = z.strictObject({
  kind: z.literal("Trigger"),
  version: DocumentVersion,
  name: Name,
  /** Always its agent's. */
  team: Slug.optional(),
  description: text(1000).optional(),
  type: TriggerType,
  ...TRIGGER_KEYS.webhook,
  ...TRIGGER_KEYS.schedule,
  ...TRIGGER_KEYS.github,
  /** A CEL condition over `payload` and `event`. */
  when: text(2000).min(1).optional(),
  agent: Name,
  /** A github trigger takes this and `ref` from each event. */
  repository: Name.optional(),
  ref: text(255).min(1).optional(),
  /** May hold placeholders, such as `{{ payload.issue.title }}`. */
  task: text(20_000).trim().min(1),
  /** What happens while an earlier run has not ended. Left out, both run. */
  overlap: z.enum(["allow", "skip", "replace"]).optional(),
  runs_per_hour: z.int().min(1).max(10_000).optional(),
  autonomous: z.boolean().optional(),
  tier: TrustTier.optional(),
  /** Outsiders can write what it receives, so its runs start tainted. */
  untrusted: z.boolean().optional(),
  /** Can only tighten the budget of the agent and its policies. */
  budget: BudgetDocument.optional(),
  publish: PublishRequest.optional(),
});
export type TriggerDocument = z.infer<typeof TriggerDocument>;

/** A trigger's document as it is kept and shown. */
export const TriggerSettings = TriggerDocument.omit({
  kind: true,
  version: true,
  name: true,
  team: true,
  secret: true,
});
export type TriggerSettings = z.infer<typeof TriggerSettings>;

export const USUAL_RUNS_PER_HOUR = 60;

import { z } from "zod";
import { SecretInput } from "./connection-document.ts";
import { Origin } from "./origin.ts";
import { DocumentVersion, Id, Name, Slug, text } from "./primitives.ts";

export const WebhookFormat = z.enum(["standard", "slack"]);
export type WebhookFormat = z.infer<typeof WebhookFormat>;

export const WebhookDocument = z.strictObject({
  kind: z.literal("Webhook"),
  version: DocumentVersion,
  name: Name,
  description: text(1000).optional(),
  /** Left out, it is `standard`: Standard Webhooks. */
  format: WebhookFormat.optional(),
  /** Written as a secret, only its host is ever shown. Left out means keep. */
  url: z.union([text(2000), SecretInput], { error: "must be an https:// address, or { from_env: NAME }" }).optional(),
  /** Names such as `run.finished`, groups such as `run.*`, or `*`. */
  events: z.array(text(100)).min(1).max(200),
  /** Events about a run are sent only if it is one of these teams'. */
  teams: z.array(Slug).min(1).max(100).optional(),
  /** The signing secret or, for `slack`, the incoming webhook's address. Left out means keep, or at first generate. */
  secret: SecretInput.optional(),
});
export type WebhookDocument = z.infer<typeof WebhookDocument>;

/** With the last two it is called disabled, since its receiver is at fault. */
export const WebhookStopCause = z.enum(["person", "owner_removed", "owner_not_permitted", "failing", "gone"]);
export type WebhookStopCause = z.infer<typeof WebhookStopCause>;

export const DeliveryStatus = z.enum(["pending", "delivered", "failed"]);
export type DeliveryStatus = z.infer<typeof DeliveryStatus>;

const OfWebhook = z.object({ id: Id, name: z.string() });

/** Of an address the trail gets only the origin, since auditors read it and it is kept for ever. */
export const WEBHOOK_PAYLOADS = {
  "webhook.saved": OfWebhook.extend({
    destination: z.string(),
    events: z.array(z.string()),
    teams: z.array(z.string()).nullable(),
    secret_changed: z.boolean(),
    origin: Origin.optional(),
  }),
  "webhook.secret_rotated": OfWebhook.extend({ overlap_hours: z.int() }),
  "webhook.paused": OfWebhook.extend({ cause: WebhookStopCause }),
  "webhook.disabled": OfWebhook.extend({ cause: WebhookStopCause }),
  "webhook.resumed": OfWebhook.extend({ skipped: z.int() }),
  "webhook.resent": OfWebhook.extend({ deliveries: z.int() }),
  "webhook.deleted": OfWebhook,
} as const;

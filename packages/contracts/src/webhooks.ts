import { z } from "zod";
import { Id, Person, Timestamp } from "./primitives.ts";
import { Managed } from "./resources.ts";
import { DeliveryStatus, WebhookFormat, WebhookStopCause } from "./webhook-document.ts";

/** Stands for a part of an address that could be a token. */
export const HIDDEN_IN_URL = "***";
export const DELIVERIES_KEPT_DAYS = 30;
export const USUAL_OVERLAP_HOURS = 24;

export const Webhook = z.object({
  id: Id,
  name: z.string(),
  description: z.string().nullable(),
  format: WebhookFormat,
  /** With `***` for its query, and for each part of its path that is not a plain word. */
  url: z.string(),
  events: z.array(z.string()),
  teams: z.array(z.string()).nullable(),
  /** It sends only while this person may manage webhooks. */
  owner: Person.extend({ active: z.boolean() }),
  status: z.enum(["active", "failing", "paused", "disabled"]),
  stopped: z.object({ at: Timestamp, cause: WebhookStopCause }).nullable(),
  last_delivered_at: Timestamp.nullable(),
  failing_since: Timestamp.nullable(),
  secret_set_at: Timestamp,
  /** Until when an earlier secret also signs. */
  overlap_until: Timestamp.nullable(),
  /** How many of its deliveries have that status. */
  pending: z.int(),
  failed: z.int(),
  created_at: Timestamp,
  ...Managed,
});
export type Webhook = z.infer<typeof Webhook>;

/** Each completes "It was paused because" or "It was disabled because". */
export const STOP_MEANING: Record<WebhookStopCause, string> = {
  person: "someone asked for that",
  owner_removed: "its owner was removed",
  owner_not_permitted: "its owner may no longer manage webhooks",
  failing: "its receiver took nothing for a whole retry schedule",
  gone: "its receiver answered 410 Gone",
};

export const DeliveryAttempt = z.object({
  at: Timestamp,
  duration_ms: z.int(),
  ok: z.boolean(),
  /** Null if no answer came. */
  http_status: z.int().nullable(),
  /** The start of the answer, redacted, or why there was none. */
  detail: z.string(),
});
export type DeliveryAttempt = z.infer<typeof DeliveryAttempt>;

/** One event for one endpoint. */
export const WebhookDelivery = z.object({
  /** The `webhook-id` of each attempt. */
  id: Id,
  type: z.string(),
  status: DeliveryStatus,
  created_at: Timestamp,
  /** Null unless it is pending and its endpoint is in force. */
  next_attempt_at: Timestamp.nullable(),
  attempt_count: z.int(),
  last_attempt: DeliveryAttempt.nullable(),
});
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;

export const DeliveryDetail = WebhookDelivery.extend({
  /** The bytes that are signed. For `slack`, the event from which the message is written. */
  body: z.string(),
  /** The newest hundred, newest first. */
  attempts: z.array(DeliveryAttempt),
});
export type DeliveryDetail = z.infer<typeof DeliveryDetail>;

export const NoticeSettings = z.object({
  /** Whether the caller is mailed about approvals that they may vote on. */
  approval_mail: z.boolean(),
  /** False if the operator has set up no mail server. */
  mail_available: z.boolean(),
});
export type NoticeSettings = z.infer<typeof NoticeSettings>;

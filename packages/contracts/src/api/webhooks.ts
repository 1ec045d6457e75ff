import { z } from "zod";
import { SecretInput } from "../connection-document.ts";
import { Id, Name, text } from "../primitives.ts";
import { AppliedResource } from "../resources.ts";
import { DeliveryStatus, WebhookDocument } from "../webhook-document.ts";
import { DeliveryDetail, NoticeSettings, USUAL_OVERLAP_HOURS, Webhook, WebhookDelivery } from "../webhooks.ts";
import { CreateOnly } from "./resources.ts";
import { Moment, page, PageQuery, route } from "./route.ts";

const permission = "webhooks:manage";
const Named = z.strictObject({ name: Name });
const OneDelivery = Named.extend({ delivery_id: Id });

export const webhookRoutes = {
  listWebhookEvents: route({
    method: "GET",
    path: "/webhook-events",
    summary: "List the events that an endpoint can subscribe to, and the waits between a delivery's attempts",
    permission,
    input: z.strictObject({}),
    output: z.object({
      items: z.array(z.object({ type: z.string(), group: z.string() })),
      retry_seconds: z.array(z.int()),
    }),
  }),
  listWebhooks: route({
    method: "GET",
    path: "/webhooks",
    summary: "List webhook endpoints by name. Secrets are never shown",
    permission,
    input: z.strictObject(PageQuery),
    output: page(Webhook),
  }),
  saveWebhook: route({
    method: "PUT",
    path: "/webhooks/{name}",
    summary: "Create or change an endpoint, and become its owner. A generated secret is shown only in this reply",
    permission,
    input: WebhookDocument.omit({ kind: true }).extend(CreateOnly),
    output: AppliedResource,
  }),
  getWebhook: route({
    method: "GET",
    path: "/webhooks/{name}",
    summary: "Read one endpoint",
    permission,
    input: Named,
    output: Webhook,
  }),
  listDeliveries: route({
    method: "GET",
    path: "/webhooks/{name}/deliveries",
    summary: "List an endpoint's deliveries, newest first",
    permission,
    input: Named.extend({ ...PageQuery, status: DeliveryStatus.optional(), type: text(100).optional() }),
    output: page(WebhookDelivery),
  }),
  getDelivery: route({
    method: "GET",
    path: "/webhooks/{name}/deliveries/{delivery_id}",
    summary: "Read a delivery's body, and each of its attempts",
    permission,
    input: OneDelivery,
    output: DeliveryDetail,
  }),
  resendDelivery: route({
    method: "POST",
    path: "/webhooks/{name}/deliveries/{delivery_id}/resend",
    summary: "Send a delivery again now, under the same id, and begin its retry schedule afresh",
    permission,
    input: OneDelivery,
    output: DeliveryDetail,
  }),
  recoverDeliveries: route({
    method: "POST",
    path: "/webhooks/{name}/recover",
    summary: "Send again now every delivery from a time on that has not arrived",
    permission,
    input: Named.extend({ since: Moment }),
    output: z.object({ deliveries: z.int() }),
  }),
  testWebhook: route({
    method: "POST",
    path: "/webhooks/{name}/test",
    summary: "Send one webhook.test event, to a stopped endpoint too, and give the answer. It is not retried",
    permission,
    input: Named,
    output: DeliveryDetail,
  }),
  rotateWebhookSecret: route({
    method: "POST",
    path: "/webhooks/{name}/rotate",
    summary: "Give an endpoint a new signing secret, and become its owner. The old one also signs during the overlap",
    permission,
    creates: true,
    input: Named.extend({
      overlap_hours: z.int().min(0).max(168).default(USUAL_OVERLAP_HOURS),
      /** Left out, one is generated. */
      secret: SecretInput.optional(),
    }),
    output: Webhook.extend({ secret: z.string().optional() }),
  }),
  pauseWebhook: route({
    method: "POST",
    path: "/webhooks/{name}/pause",
    summary: "Stop sending to an endpoint. Its events wait",
    permission,
    input: Named,
    output: Webhook,
  }),
  resumeWebhook: route({
    method: "POST",
    path: "/webhooks/{name}/resume",
    summary: "Send to a paused or disabled endpoint again, and become its owner",
    permission,
    input: Named.extend({
      /** Mark what has been waiting as failed, in place of sending it. */
      skip_waiting: z.boolean().default(false),
    }),
    output: Webhook,
  }),
  deleteWebhook: route({
    method: "DELETE",
    path: "/webhooks/{name}",
    summary: "Delete an endpoint, and destroy its secrets. What was waiting is not sent",
    permission,
    input: Named,
    output: Webhook,
  }),
  getNotices: route({
    method: "GET",
    path: "/notices",
    summary: "Read which mail you get",
    permission: "org:read",
    input: z.strictObject({}),
    output: NoticeSettings,
  }),
  setNotices: route({
    method: "PUT",
    path: "/notices",
    summary: "Turn your mail about approvals on or off",
    permission: "approvals:decide",
    input: z.strictObject({ approval_mail: z.boolean() }),
    output: NoticeSettings,
  }),
};

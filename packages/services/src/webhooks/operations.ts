import { getNotices, setNotices } from "../notices/settings.ts";
import { deleteWebhook, pauseWebhook, resumeWebhook, rotateWebhookSecret } from "./change.ts";
import { getDelivery, listDeliveries } from "./log.ts";
import { getWebhook, listWebhookEvents, listWebhooks } from "./read.ts";
import { recoverDeliveries, resendDelivery, testWebhook } from "./resend.ts";
import { saveWebhook } from "./save.ts";

export const webhookOperations = {
  listWebhookEvents,
  listWebhooks,
  saveWebhook,
  getWebhook,
  listDeliveries,
  getDelivery,
  resendDelivery,
  recoverDeliveries,
  testWebhook,
  rotateWebhookSecret,
  pauseWebhook,
  resumeWebhook,
  deleteWebhook,
  getNotices,
  setNotices,
};

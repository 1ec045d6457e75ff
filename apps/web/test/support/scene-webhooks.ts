import type { Org } from "./stack.ts";
import { startReceiver } from "./webhooks.ts";

export async function webhookInputs(org: Org) {
  const name = "ops";
  const saveWebhook = { name, url: (await startReceiver()).url, events: ["run.finished"] };
  await org.call("saveWebhook", saveWebhook);
  const { id: delivery_id } = await org.call("testWebhook", { name });
  return {
    listWebhookEvents: {},
    listWebhooks: {},
    saveWebhook,
    getWebhook: { name },
    listDeliveries: { name },
    getDelivery: { name, delivery_id },
    resendDelivery: { name, delivery_id },
    recoverDeliveries: { name, since: "2026-01-01" },
    testWebhook: { name },
    rotateWebhookSecret: { name },
    pauseWebhook: { name },
    resumeWebhook: { name },
    deleteWebhook: { name },
    getNotices: {},
    setNotices: { approval_mail: false },
  };
}

import type { Org } from "./stack.ts";

export async function triggerInputs(org: Org) {
  const name = "deploys";
  await org.call("saveRepository", { name: "shop", url: "https://git.example.com/shop.git" });
  const trigger = { name, type: "api", agent: "fixer", repository: "shop", task: "Look into it." } as const;
  await org.call("saveTrigger", { ...trigger, when: "has(payload.failed)" });
  const { receipt } = await org.call("fireTrigger", { name });
  return {
    listTriggers: {},
    getTrigger: { name },
    saveTrigger: trigger,
    fireTrigger: { name },
    tryTrigger: { name },
    listReceipts: { name },
    getReceipt: { name, receipt_id: receipt.id },
    issueTriggerCredential: { name },
    pauseTrigger: { name },
    resumeTrigger: { name },
    archiveTrigger: { name },
    listTemplates: {},
    renderTemplate: { template: "investigate-ticket" as const, connection: "model", repository: "shop" },
  };
}

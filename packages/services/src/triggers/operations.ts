import { archiveTrigger, issueTriggerCredential, pauseTrigger, resumeTrigger } from "./change.ts";
import { fireTrigger, tryTrigger } from "./fire.ts";
import { getTrigger, listTriggers } from "./read.ts";
import { getReceipt, listReceipts } from "./receipts.ts";
import { saveTrigger } from "./save.ts";
import { listTemplates, renderTemplate } from "./templates.ts";

export const triggerOperations = {
  listTriggers,
  getTrigger,
  saveTrigger,
  fireTrigger,
  tryTrigger,
  listReceipts,
  getReceipt,
  issueTriggerCredential,
  pauseTrigger,
  resumeTrigger,
  archiveTrigger,
  listTemplates,
  renderTemplate,
};

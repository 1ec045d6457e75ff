import { z } from "zod";
import { Id, Name, text, Timestamp } from "../primitives.ts";
import { AppliedResource } from "../resources.ts";
import { TriggerDocument } from "../trigger-document.ts";
import { Firing, Receipt, ReceiptDetail, ReceiptOutcome, Trigger, TriggerTrial } from "../triggers.ts";
import { CreateOnly } from "./resources.ts";
import { page, PageQuery, route } from "./route.ts";

const Named = z.strictObject({ name: Name });
const WithPayload = Named.extend({
  /** Any JSON, for the trigger's `when` and its placeholders. */
  payload: z.unknown().optional(),
});
const change = { method: "POST", permission: "triggers:write", input: Named, output: Trigger } as const;

export const triggerRoutes = {
  listTriggers: route({
    method: "GET",
    path: "/triggers",
    summary: "List triggers by name",
    permission: "triggers:read",
    input: z.strictObject({ ...PageQuery, agent: Name.optional() }),
    output: page(Trigger),
  }),
  getTrigger: route({
    method: "GET",
    path: "/triggers/{name}",
    summary: "Read a trigger. Its token or secret is never shown",
    permission: "triggers:read",
    input: Named,
    output: Trigger,
  }),
  saveTrigger: route({
    method: "PUT",
    path: "/triggers/{name}",
    summary: "Create or change a trigger, and become its owner",
    permission: "triggers:write",
    input: TriggerDocument.omit({ kind: true }).extend(CreateOnly),
    output: AppliedResource,
  }),
  fireTrigger: route({
    method: "POST",
    path: "/triggers/{name}/runs",
    summary:
      "Start a trigger's run, with its own token or with triggers:write. An Idempotency-Key is the trigger's own",
    permission: "runs:create",
    input: WithPayload,
    output: Firing,
    creates: true,
  }),
  tryTrigger: route({
    method: "POST",
    path: "/triggers/{name}/trial",
    summary: "Show what a trigger would make of a payload. Nothing is started or kept",
    permission: "triggers:read",
    input: WithPayload.extend({ event: text(100).optional() }),
    output: TriggerTrial,
  }),
  listReceipts: route({
    method: "GET",
    path: "/triggers/{name}/receipts",
    summary: "List what a trigger received, newest first, and why each did or did not start a run",
    permission: "triggers:read",
    input: Named.extend({ ...PageQuery, outcome: ReceiptOutcome.optional() }),
    output: page(Receipt),
  }),
  getReceipt: route({
    method: "GET",
    path: "/triggers/{name}/receipts/{receipt_id}",
    summary: "Read a receipt, with its redacted payload",
    permission: "triggers:read",
    input: Named.extend({ receipt_id: Id }),
    output: ReceiptDetail,
  }),
  issueTriggerCredential: route({
    ...change,
    path: "/triggers/{name}/credential",
    summary:
      "Give a trigger a new token or signing secret, shown once, and become its owner. The old one stops at once",
    input: Named.extend({
      /** For a token. */
      expires_in_days: z.int().min(1).max(365).default(365),
    }),
    output: z.object({ secret: z.string(), expires_at: Timestamp.nullable() }),
  }),
  pauseTrigger: route({ ...change, path: "/triggers/{name}/pause", summary: "Stop a trigger from starting runs" }),
  resumeTrigger: route({
    ...change,
    path: "/triggers/{name}/resume",
    summary: "Resume a trigger, and become its owner",
  }),
  archiveTrigger: route({
    ...change,
    method: "DELETE",
    path: "/triggers/{name}",
    summary: "Archive a trigger. Its runs stay, and saving it again brings it back",
    output: AppliedResource,
  }),
};

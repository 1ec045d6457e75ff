import { type Firing, RemitError, routes } from "@remit/contracts";
import { planArrival } from "@remit/core";
import { receipts } from "@remit/db";
import { eq } from "drizzle-orm";
import { authorise, only } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { requireKey } from "../operation/idempotency.ts";
import { viewRun } from "../runs/read.ts";
import { requireWithinLimits } from "./payload.ts";
import { countArrival } from "./rate.ts";
import { findReceipts } from "./receipts.ts";
import { receive, whyStopped } from "./receive.ts";
import { readableTrigger } from "./rows.ts";

/** A refusal is thrown only once its receipt has been committed. */
type Fired = Firing & { refusal?: RemitError };

export const fireTrigger = defineOperation({
  ...routes.fireTrigger,
  keepsKeys: true,
  async handle(context, { name, payload }): Promise<Fired> {
    const { db, platform, caller, idempotencyKey } = context;
    const { id, type, teamId } = await readableTrigger(context, name);
    const by = caller.triggerId ? undefined : caller;
    if (by) authorise(by, "triggers:write", teamId);
    if (type === "github")
      throw new RemitError("conflict", "A github trigger takes its repository from an event, so only GitHub fires it.");
    if (idempotencyKey !== undefined) requireKey(idempotencyKey);
    requireWithinLimits(payload);
    await countArrival(platform, id);

    const key = idempotencyKey && `call/${teamId}/${idempotencyKey}`;
    const { receipt } = await receive(context, id, { event: by ? "manual" : "api", payload, key, strict: true, by });
    return {
      receipt: only(await findReceipts(db, eq(receipts.id, receipt.id))),
      run: receipt.runId ? await viewRun(context, receipt.runId) : null,
      ...(receipt.code && { refusal: new RemitError(receipt.code, receipt.reason) }),
    };
  },
  conclude: (_platform, _caller, { refusal, ...firing }: Fired) =>
    refusal ? Promise.reject(refusal) : Promise.resolve(firing),
});

export const tryTrigger = defineOperation({
  ...routes.tryTrigger,
  async handle(context, { name, payload = {}, event }) {
    const trigger = await readableTrigger(context, name);
    requireWithinLimits(payload);
    const plan = planArrival(trigger.settings, { event: event ?? trigger.type, payload, time: new Date() });
    return { ...plan, problem: plan.problem ?? whyStopped(trigger) };
  },
});

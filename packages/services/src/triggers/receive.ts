import { type ErrorCode, type ReceiptOutcome, RemitError } from "@remit/contracts";
import { capText, isRecord, planArrival } from "@remit/core";
import { receipts, type TenantDb } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { attempt } from "../operation/attempt.ts";
import { keyMismatch } from "../operation/idempotency.ts";
import type { Work } from "../operation/transact.ts";
import { trimReceipts } from "./forget.ts";
import type { Occasion } from "./occasion.ts";
import { keptPayload, redactorOf } from "./payload.ts";
import { lockTrigger, type TriggerRow } from "./rows.ts";
import { startFor } from "./start.ts";

export type ReceiptRow = typeof receipts.$inferSelect;

interface Verdict {
  outcome: ReceiptOutcome;
  reason: string;
  runId?: string;
  code?: ErrorCode;
}

const MAX_TEXT = 1000;

function refusal({ code, message }: RemitError): Verdict {
  return { outcome: "refused", reason: message, code };
}

export function whyStopped({ archivedAt, pausedAt, pauseCause }: TriggerRow): string | null {
  if (archivedAt) return "The trigger is archived.";
  if (!pausedAt) return null;
  return `The trigger is paused${pauseCause === "owner_removed" ? ", since its owner was removed" : ""}. Someone who may change it can resume it.`;
}

async function judge(work: Work, trigger: TriggerRow, occasion: Occasion): Promise<Verdict> {
  const { event, payload = {}, time = new Date(), ignored, skipped, refused } = occasion;
  if (refused) return refusal(refused);
  if (ignored) return { outcome: "ignored", reason: ignored };
  if (skipped) return { outcome: "skipped", reason: skipped };
  const plan = planArrival(trigger.settings, { event, payload, time }, work.redactor.exact);
  if (!plan.matches) return { outcome: "ignored", reason: plan.problem ?? "" };
  const stopped = whyStopped(trigger);
  if (stopped) return refusal(new RemitError("conflict", stopped));
  if (plan.problem) return refusal(new RemitError("invalid_input", plan.problem));
  const started = await attempt(work, (part) => startFor(part, trigger, occasion, plan));
  return started instanceof RemitError ? refusal(started) : started;
}

async function countRepeat(db: TenantDb, triggerId: string, key: string): Promise<ReceiptRow | undefined> {
  const same = and(eq(receipts.triggerId, triggerId), eq(receipts.key, key));
  return (
    await db
      .update(receipts)
      .set({ repeats: sql`${receipts.repeats} + 1` })
      .where(same)
      .returning()
  )[0];
}

/** With its members in order, and well-formed whatever its strings hold. */
function spelled(payload: unknown): string {
  return JSON.stringify(payload ?? {}, (_name, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** Every trigger's run starts here, in one transaction with the receipt that says why it did or did not. */
export async function receive(
  plain: Work,
  triggerId: string,
  occasion: Occasion,
): Promise<{ receipt: ReceiptRow; repeated: boolean }> {
  const { db, platform } = plain;
  const trigger = await lockTrigger(db, triggerId);
  const key = occasion.key === undefined ? null : await platform.vault.digest(db, occasion.key);
  const digest = key && occasion.strict ? await platform.vault.digest(db, spelled(occasion.payload)) : null;
  const earlier = key && (await countRepeat(db, triggerId, key));
  if (earlier && earlier.digest !== digest) throw keyMismatch();
  if (earlier) return { receipt: earlier, repeated: true };

  const redactor = await redactorOf(plain, trigger);
  const verdict = await judge({ ...plain, redactor }, trigger, occasion);
  const stored = (text: string): string => capText(redactor.text(text), MAX_TEXT);
  const row = {
    ...verdict,
    triggerId,
    event: stored(occasion.event),
    subject: occasion.subject,
    reason: stored(verdict.reason),
    payload: keptPayload(redactor, occasion.payload),
    // What was refused may be sent again once its cause has been put right.
    ...(verdict.outcome !== "refused" && { key, digest }),
  };
  const receipt = only(await db.insert(receipts).values(row).returning());
  if (!receipt.runId) await trimReceipts(db, triggerId);
  return { receipt, repeated: false };
}

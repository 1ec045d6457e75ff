import { NOW } from "../operation/clock.ts";
import { type Person, RemitError, type WebhookStopCause } from "@remit/contracts";
import { can } from "@remit/core";
import { notices, type TenantDb, webhooks } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { memberWithId } from "../members/read.ts";
import type { Context } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";

export function isDisabling(cause: WebhookStopCause | null): boolean {
  return cause === "failing" || cause === "gone";
}

/** Stops those of these endpoints that are sending. Their events wait until someone resumes them. */
export async function stopWebhooks({ db, audit }: Work, which: SQL, cause: WebhookStopCause): Promise<void> {
  const stopped = await db
    .update(webhooks)
    .set({ stoppedAt: NOW, stopCause: cause })
    .where(and(which, isNull(webhooks.stoppedAt), isNull(webhooks.archivedAt)))
    .returning();
  for (const { id, name, ownedBy } of stopped) {
    audit({ type: isDisabling(cause) ? "webhook.disabled" : "webhook.paused", payload: { id, name, cause } });
    if (!isDisabling(cause)) continue;
    await db.insert(notices).values({ about: "webhook", subjectId: id, memberId: ownedBy, dueAt: NOW });
  }
}

export function pauseWebhooksOf(work: Work, memberId: string): Promise<void> {
  return stopWebhooks(work, eq(webhooks.ownedBy, memberId), "owner_removed");
}

export async function whyCannotOwn(db: TenantDb, memberId: string): Promise<WebhookStopCause | null> {
  const { active, grants } = await memberWithId(db, memberId);
  if (!active) return "owner_removed";
  return can(grants, "webhooks:manage") ? null : "owner_not_permitted";
}

/** The caller or, for a service token, the person who answers for it. */
export async function newOwner({ db, caller }: Context): Promise<string> {
  if (!(await whyCannotOwn(db, caller.ownerId))) return caller.ownerId;
  const fault = "An endpoint's owner would be this service token's, who may not manage webhooks.";
  throw new RemitError("forbidden", `${fault} Reassign the token to someone who may.`);
}

export async function requireMayOwnWebhook(db: TenantDb, name: string, heir: Person): Promise<void> {
  if (!(await whyCannotOwn(db, heir.id))) return;
  throw new RemitError("conflict", `The webhook ${name} cannot be reassigned. ${heir.name} may not manage webhooks.`);
}

import { NOW } from "../operation/clock.ts";
import { type Actor, DRILL_STAND_IN, subscribesTo, WEBHOOK_EVENTS } from "@remit/contracts";
import { deliveries, notices, prepare, type TenantDb, webhooks } from "@remit/db";
import { isNull } from "drizzle-orm";
import type { Platform } from "../platform/platform.ts";
import { bodyOf, describe, type Occurrence } from "./body.ts";
import { type WebhookRow, WEBHOOKS_TOPIC } from "./rows.ts";

export const NOTICES_TOPIC = "notices";

const SENT = new Set(WEBHOOK_EVENTS);
const ROWS_AT_ONCE = 1000;

/** Undefined for an event that is never sent, which then costs its transaction nothing. */
export function occurrenceOf(
  db: TenantDb,
  stream: string,
  event: { type: string; actor: Actor; payload: object },
): Occurrence | undefined {
  // To a receiver, an approval to publish is an approval like any other.
  const type = event.type.replace("publish.approval_", "approval.");
  if (!SENT.has(type)) return undefined;
  const payload = event.payload as Occurrence["payload"];
  const runId = stream === db.orgId ? ((payload.run_id as string | null | undefined) ?? undefined) : stream;
  return { type, actor: event.actor, payload, runId, ledger: { stream, seq: 0 } };
}

const liveEndpoints = prepare()((db) => {
  const { id, events, teams, archivedAt } = webhooks;
  return db.select({ id, events, teams }).from(webhooks).where(isNull(archivedAt));
});

/** A stopped endpoint is among them, so that it misses nothing. */
export function subscribers(db: TenantDb): Promise<Pick<WebhookRow, "id" | "events" | "teams">[]> {
  return db.run(liveEndpoints({}));
}

async function oweMail(db: TenantDb, all: readonly Occurrence[]): Promise<boolean> {
  const owed = all
    .filter(({ type }) => type === "approval.requested" || type === "approval.escalated")
    .map(({ payload, runId }) => ({ about: "approval" as const, subjectId: String(payload.approval_id), runId }));
  if (owed.length > 0) await db.insert(notices).values(owed.map((notice) => ({ ...notice, dueAt: NOW })));
  return owed.length > 0;
}

/**
 * Puts what must be sent into the events' own transaction, and gives the topics to wake after it. All that can be is
 * done before `append`, which locks the events' streams and gives each event its `seq`.
 */
export async function announce(
  platform: Platform,
  db: TenantDb,
  all: readonly Occurrence[],
  append: () => Promise<void>,
): Promise<string[]> {
  const topics = (await oweMail(db, all)) ? [NOTICES_TOPIC] : [];
  const endpoints = all.length > 0 ? await subscribers(db) : [];
  const wanted = all.filter(({ type }) => endpoints.some(({ events }) => subscribesTo(events, type)));
  const dataOf = wanted.length > 0 && (await describe({ platform, db }, wanted));
  await append();
  if (!dataOf) return topics;

  const rows = wanted.flatMap((one) => {
    const data = dataOf(one);
    // A drill is reported by its own events. Its runs and approvals would page someone.
    if (one.ledger.stream !== db.orgId && data.run?.agent === DRILL_STAND_IN.name) return [];
    const delivery = { type: one.type, body: bodyOf(one.type, data), dueAt: NOW };
    return endpoints
      .filter(({ events }) => subscribesTo(events, one.type))
      .filter(({ teams }) => !teams || !one.runId || teams.includes(data.run?.team ?? ""))
      .map(({ id }) => ({ webhookId: id, ...delivery }));
  });
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    await db.insert(deliveries).values(rows.slice(at, at + ROWS_AT_ONCE));
  }
  return [...topics, WEBHOOKS_TOPIC];
}

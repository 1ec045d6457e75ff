import { members, notices, webhooks } from "@remit/db";
import { and, desc, eq, gt, lte, ne, sql } from "drizzle-orm";
import { memberWithId } from "../members/read.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";
import { homeOf, organisationRow } from "../organisations/read.ts";
import { type Mail, sendMail } from "../platform/mail.ts";
import type { Platform } from "../platform/platform.ts";
import { isDisabling } from "../webhooks/owner.ts";
import { asSender, waitAfter } from "../webhooks/sender.ts";
import { approversToMail, readAsking } from "./asking.ts";
import { aboutDrill, aboutReview } from "./checks.ts";
import { aboutIncident } from "./incidents.ts";
import { approvalLetter, disabledLetter } from "./letters.ts";

type NoticeRow = typeof notices.$inferSelect;
/** A mail to send now, the time until which it must wait, or null if none is owed any more. */
type Next = Mail | Date | null;

/** To one person about one run. */
const MOST_AN_HOUR = 5;
const HOUR_MS = 3_600_000;
/** Longer than a mail server is waited for. */
const LEASE_SECONDS = 120;

/** Someone who was told of the request is not told again when it escalates. */
async function addressEach({ db }: Work, { subjectId, runId }: NoticeRow): Promise<null> {
  const asking = await readAsking(db, subjectId);
  const people = asking ? await approversToMail(db, asking) : [];
  const rows = people.map(({ id }) => ({ about: "approval" as const, subjectId, runId, memberId: id, dueAt: NOW }));
  if (rows.length > 0) await db.insert(notices).values(rows).onConflictDoNothing();
  return null;
}

async function aboutApproval(work: Work, { id, subjectId }: NoticeRow, memberId: string): Promise<Next> {
  const { db } = work;
  const asking = await readAsking(db, subjectId);
  const [person] = asking ? await approversToMail(db, asking, eq(members.id, memberId)) : [];
  if (!asking || !person) return null;
  const same = and(eq(notices.runId, asking.approval.runId), eq(notices.memberId, memberId), ne(notices.id, id));
  const lately = await db
    .select({ at: notices.sentAt })
    .from(notices)
    .where(and(same, gt(notices.sentAt, sql`${NOW} - interval '1 hour'`)))
    .orderBy(desc(notices.sentAt));
  const blocking = lately[MOST_AN_HOUR - 1]?.at;
  if (blocking) return new Date(+blocking + HOUR_MS);
  return { to: person.email, ...approvalLetter(await homeOf(work), asking, lately.length === MOST_AN_HOUR - 1) };
}

async function aboutWebhook(work: Work, { subjectId }: NoticeRow, memberId: string): Promise<Next> {
  const [webhook] = await work.db.select().from(webhooks).where(eq(webhooks.id, subjectId));
  const { active, email } = await memberWithId(work.db, memberId);
  if (!webhook || !isDisabling(webhook.stopCause) || !active) return null;
  return { to: email, ...disabledLetter(await homeOf(work), webhook) };
}

function nextFor(work: Work, row: NoticeRow): Promise<Next> | null {
  if (!work.platform.settings.mail) return null;
  if (row.memberId === null) return addressEach(work, row);
  const write = {
    approval: aboutApproval,
    webhook: aboutWebhook,
    incident: aboutIncident,
    escalation: aboutIncident,
    drill: aboutDrill,
    review: aboutReview,
  };
  return write[row.about](work, row, row.memberId);
}

async function take(work: Work): Promise<{ row: NoticeRow; mail?: Mail } | null> {
  const { db } = work;
  // Or two workers could each find room under the limit.
  await takeTurn(db, "notices");
  const due = lte(notices.dueAt, sql`statement_timestamp()`);
  const [row] = await db.select().from(notices).where(due).orderBy(notices.dueAt).limit(1);
  if (!row || (await organisationRow(db)).closedAt) return null;
  const [own, next] = [eq(notices.id, row.id), await nextFor(work, row)];
  if (next === null) await db.delete(notices).where(own);
  else if (next instanceof Date) await db.update(notices).set({ dueAt: next }).where(own);
  else {
    await db
      .update(notices)
      .set({ sentAt: NOW, dueAt: inSeconds(LEASE_SECONDS) })
      .where(own);
    return { row, mail: next };
  }
  return { row };
}

/** Moves on an organisation's oldest due notice, and says whether there was one. */
export async function sendNotice(platform: Platform, due: { org_id: string }): Promise<boolean> {
  const taken = await asSender(platform, due, take);
  if (!taken?.mail) return taken !== null;
  const { id, failures } = taken.row;
  const sent = (await sendMail(platform, taken.mail)) === "sent";
  const wait = waitAfter(platform.settings, failures + 1);
  const retry = { sentAt: null, failures: failures + 1, dueAt: wait === undefined ? null : inSeconds(wait) };
  await asSender(platform, due, async ({ db }) => {
    await db
      .update(notices)
      .set(sent ? { dueAt: null } : retry)
      .where(eq(notices.id, id));
  });
  return true;
}

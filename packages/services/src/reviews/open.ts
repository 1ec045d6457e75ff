import { RemitError, routes } from "@remit/contracts";
import { organisations, reviews } from "@remit/db";
import { and, eq, isNotNull, lte } from "drizzle-orm";
import { only, refuseService } from "../access/scope.ts";
import { mailHolders } from "../notices/checks.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { sweepEach } from "../operation/sweep.ts";
import type { Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { findReviews } from "./read.ts";

const WEEK = 7 * 86_400;

/** The start of the quarter that holds `at`, or of one so many quarters from it. */
function quarterStart(at: Date, offset = 0): Date {
  return new Date(Date.UTC(at.getUTCFullYear(), (Math.floor(at.getUTCMonth() / 3) + offset) * 3));
}

/** Whoever opens one early needs no reminder of it yet. */
async function open({ db, audit }: Work, periodFrom: Date, periodTo: Date, openedBy: string | null): Promise<string> {
  const quarter = `${periodFrom.getUTCFullYear()}-Q${periodFrom.getUTCMonth() / 3 + 1}`;
  const values = { quarter, periodFrom, periodTo, openedBy, remindAt: openedBy ? inSeconds(WEEK) : NOW };
  const { id } = only(await db.insert(reviews).values(values).returning());
  audit({ type: "review.opened", payload: { id, quarter } });
  return id;
}

export const openReview = defineOperation({
  ...routes.openReview,
  async handle(context) {
    const { db, caller } = context;
    refuseService(caller, "open a review");
    await takeTurn(db, "reviews");
    const now = new Date();
    const [early] = await findReviews(db, and(eq(reviews.periodFrom, quarterStart(now)), isNotNull(reviews.remindAt)));
    if (early) throw new RemitError("conflict", `A review of ${early.quarter} is open already. Sign that off first.`);
    return only(await findReviews(db, eq(reviews.id, await open(context, quarterStart(now), now, caller.member.id))));
  },
});

/** Of several workers, only the one that moves a date acts on it. */
async function openAndRemind(work: Work): Promise<void> {
  const { db, audit } = work;
  const [due] = await db.select().from(organisations).where(lte(organisations.reviewDueAt, NOW)).for("no key update");
  if (due) {
    await db.update(organisations).set({ reviewDueAt: quarterStart(due.reviewDueAt, 1) });
    await open(work, quarterStart(due.reviewDueAt, -1), quarterStart(due.reviewDueAt), null);
  }
  const reminded = await db
    .update(reviews)
    .set({ remindAt: inSeconds(WEEK) })
    .where(lte(reviews.remindAt, NOW))
    .returning();
  for (const { id, quarter } of reminded) {
    audit({ type: "review.reminded", payload: { id, quarter } });
    await mailHolders(work, "review", id);
  }
}

export async function keepReviews(platform: Platform): Promise<void> {
  await sweepEach(
    platform,
    await platform.database.directory.dueReviews(),
    "a review could not be kept",
    openAndRemind,
  );
}

import { type Review, type ReviewReport, type ReviewSummary, routes } from "@remit/contracts";
import { hashJson } from "@remit/core";
import { members, reviews, signOffs, type TenantDb } from "@remit/db";
import { and, eq, isNull, notInArray, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { found, only } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { countRows } from "../operation/count.ts";
import { defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";
import { compileReport, securedUsers } from "./report.ts";

const signers = alias(members, "signers");

export async function findReviews(db: TenantDb, where?: SQL, order: SQL[] = [], limit = 1): Promise<ReviewSummary[]> {
  const rows = await db
    .select({
      review: reviews,
      opener: PERSON,
      by: { id: signers.id, name: signers.name },
      signed: { at: signOffs.createdAt, note: signOffs.note },
    })
    .from(reviews)
    .leftJoin(members, eq(members.id, reviews.openedBy))
    .leftJoin(signOffs, eq(signOffs.reviewId, reviews.id))
    .leftJoin(signers, eq(signers.id, signOffs.memberId))
    .where(where)
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ review, opener, by, signed }) => ({
    id: review.id,
    quarter: review.quarter,
    from: review.periodFrom.toISOString(),
    to: review.periodTo.toISOString(),
    opened_at: review.createdAt.toISOString(),
    opened_by: opener,
    signed: by && signed && { by, at: signed.at.toISOString(), note: signed.note },
  }));
}

export function countOpenReviews(db: TenantDb): Promise<number> {
  return countRows(db, reviews, notInArray(reviews.id, db.select({ id: signOffs.reviewId }).from(signOffs)));
}

export async function viewReview(db: TenantDb, id: string, secured: ReadonlySet<string>): Promise<Review> {
  const review = found(await findReviews(db, eq(reviews.id, id)), "such review");
  const kept = review.signed && only(await db.select().from(signOffs).where(eq(signOffs.reviewId, id)));
  const report = kept ? (JSON.parse(kept.canonical) as ReviewReport) : await compileReport(db, review, secured);
  return { ...review, report, digest: hashJson(report) };
}

export const getReview = defineOperation({
  ...routes.getReview,
  prepare: securedUsers,
  handle: ({ db }, { review_id }, secured) => viewReview(db, review_id, secured),
});

export const listReviews = defineOperation({
  ...routes.listReviews,
  async handle({ db }, { state, ...query }) {
    const paging = newestFirst(query, reviews);
    const where = and(state === "open" ? isNull(signOffs.reviewId) : undefined, paging.after);
    const rows = await findReviews(db, where, paging.order, paging.limit);
    return paging.page(rows, ({ opened_at, id }) => ({ createdAt: new Date(opened_at), id }));
  },
});

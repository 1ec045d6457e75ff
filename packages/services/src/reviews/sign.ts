import { RemitError, routes } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { reviews, signOffs } from "@remit/db";
import { eq } from "drizzle-orm";
import { refuseService } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { viewReview } from "./read.ts";
import { securedUsers } from "./report.ts";

export const signReview = defineOperation({
  ...routes.signReview,
  prepare: securedUsers,
  async handle({ db, caller, audit, redactor }, { review_id: id, digest, note: said }, secured) {
    refuseService(caller, "sign off a review");
    await takeTurn(db, "reviews");
    const review = await viewReview(db, id, secured);
    if (review.signed) throw new RemitError("conflict", "The review has been signed off already.");
    if (review.digest !== digest) {
      throw new RemitError("conflict", "The report has changed since you read it. Read it again, and sign that.");
    }
    const note = redactor.builtIn.text(said);
    const canonical = canonicalJson(review.report);
    await db.insert(signOffs).values({ reviewId: id, memberId: caller.member.id, note, canonical, digest });
    await db.update(reviews).set({ remindAt: null }).where(eq(reviews.id, id));
    audit({ type: "review.signed", payload: { id, quarter: review.quarter, digest, note } });
    return viewReview(db, id, secured);
  },
});

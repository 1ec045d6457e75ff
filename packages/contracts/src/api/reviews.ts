import { z } from "zod";
import { Id, Sha256, text } from "../primitives.ts";
import { Review, ReviewSummary } from "../reviews.ts";
import { page, PageQuery, route } from "./route.ts";

const OneReview = z.strictObject({ review_id: Id });

export const reviewRoutes = {
  listReviews: route({
    method: "GET",
    path: "/reviews",
    summary: "List access and audit reviews, newest first",
    permission: "ledger:read",
    input: z.strictObject({ ...PageQuery, state: z.enum(["open", "all"]).default("all") }),
    output: page(ReviewSummary),
  }),
  getReview: route({
    method: "GET",
    path: "/reviews/{review_id}",
    summary: "Read a review's report: as things stand while it is open, and afterwards as it was signed",
    permission: "ledger:read",
    input: OneReview,
    output: Review,
  }),
  signReview: route({
    method: "POST",
    path: "/reviews/{review_id}/sign-off",
    summary: "Sign off the report that has this digest, unless it has changed since. A service token cannot",
    permission: "reviews:sign",
    input: OneReview.extend({ digest: Sha256, note: text(2000).trim().min(1, "must not be empty") }),
    output: Review,
  }),
  openReview: route({
    method: "POST",
    path: "/reviews",
    summary: "Open a review early, of this quarter so far",
    permission: "reviews:sign",
    input: z.strictObject({}),
    output: ReviewSummary,
    creates: true,
  }),
};

import { z } from "zod";
import { Id, Person, Sha256, Timestamp } from "./primitives.ts";

export const IDLE_AFTER_DAYS = 90;

/** A report has no finer times, so that it holds still while someone reads it. */
const Day = z.iso.date();
const Roles = z.array(z.object({ role: z.string(), team: z.string().nullable(), via: z.string().nullable() }));

/** Access as it stands when the report is read, and the trail of the review's period. */
export const ReviewReport = z.object({
  v: z.literal(1),
  review_id: Id,
  from: Timestamp,
  to: Timestamp,
  people: z.array(
    z.object({
      id: Id,
      name: z.string(),
      email: z.string(),
      roles: Roles,
      /** Remit's own. One that an identity provider asks for is not known here. */
      second_factor: z.boolean(),
      single_sign_on: z.boolean(),
      /** Set if they have neither signed in nor used a token lately. `since` is null if they never have. */
      idle: z.object({ since: Day.nullable() }).nullable(),
    }),
  ),
  custom_roles: z.array(z.object({ name: z.string(), permissions: z.array(z.string()) })),
  /** Service and SCIM tokens that still work. */
  tokens: z.array(
    z.object({
      id: Id,
      name: z.string(),
      kind: z.string(),
      owner: z.string(),
      roles: Roles,
      last_used: Day.nullable(),
      expires: Day,
      idle: z.boolean(),
    }),
  ),
  stale_connections: z.array(z.object({ name: z.string(), type: z.string(), secret_set: Day })),
  /** Repositories' agent configurations that are approved. */
  configurations: z.array(
    z.object({ repository: z.string(), digest: Sha256, executes: z.boolean(), approved_by: z.string(), on: Day }),
  ),
  trail: z.array(z.object({ category: z.string(), type: z.string(), count: z.int() })),
  drills: z.array(z.object({ status: z.string(), count: z.int() })),
  /** The latest check of the whole ledger. */
  ledger_check: z.object({ on: Day, faults: z.int() }).nullable(),
});
export type ReviewReport = z.infer<typeof ReviewReport>;

export const ReviewSummary = z.object({
  id: Id,
  /** Such as 2026-Q3, in UTC. */
  quarter: z.string(),
  from: Timestamp,
  /** Not included. For one that was opened early, that moment. */
  to: Timestamp,
  opened_at: Timestamp,
  /** Null unless it was opened early. */
  opened_by: Person.nullable(),
  signed: z.object({ by: Person, at: Timestamp, note: z.string() }).nullable(),
});
export type ReviewSummary = z.infer<typeof ReviewSummary>;

/** `digest` is the SHA-256 of the report as RFC 8785 JSON. Once it is signed, neither changes. */
export const Review = ReviewSummary.extend({ report: ReviewReport, digest: Sha256 });
export type Review = z.infer<typeof Review>;

const OfReview = z.object({ id: Id, quarter: z.string() });

export const REVIEW_PAYLOADS = {
  "review.opened": OfReview,
  "review.reminded": OfReview,
  "review.signed": OfReview.extend({ digest: Sha256, note: z.string() }),
} as const;

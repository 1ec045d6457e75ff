import type { Org, Stack } from "./stack.ts";

/** Adds a drill that has ended, and the review of an earlier quarter. */
export async function checkInputs(stack: Stack, { tenant }: Org) {
  const [drill] =
    await stack.admin`insert into drills (org_id, status) values (${tenant.orgId}, 'passed') returning id`;
  const [review] = await stack.admin`insert into reviews (org_id, quarter, period_from, period_to, remind_at)
    values (${tenant.orgId}, '2025-Q1', '2025-01-01Z', '2025-04-01Z', now() + interval '1 day') returning id`;
  const review_id = review!.id as string;
  return {
    startDrill: {},
    listDrills: {},
    getDrill: { drill_id: drill!.id as string },
    getDrillSchedule: {},
    setDrillSchedule: { weekly: false },
    listReviews: {},
    getReview: { review_id },
    signReview: { review_id, digest: "0".repeat(64), note: "All is in order." },
    openReview: {},
  };
}

import { z } from "zod";
import { JudgedAction } from "./gate.ts";
import { Run } from "./runs.ts";
import { Cap } from "./spending.ts";

/** This calendar month, or so many days up to today. All in UTC. */
export const OverviewPeriod = z.enum(["month", "7d", "30d", "90d"]);
export type OverviewPeriod = z.infer<typeof OverviewPeriod>;

export const SpendGroup = z.enum(["team", "agent", "model"]);
export type SpendGroup = z.infer<typeof SpendGroup>;

/** The most-denied actions and the approval wait are taken from at most so many of the period's latest. */
export const OVERVIEW_SAMPLE = 1000;

const Daily = z.array(z.int()).describe("One figure for each of `days`.");

export const SpendSeries = z.object({
  name: z.string().nullable().describe("Null for all but the five dearest, taken together."),
  cost_nano_usd: z.int(),
  daily_nano_usd: Daily,
});
export type SpendSeries = z.infer<typeof SpendSeries>;

export const CatchingUp = z.boolean().describe("True while the index is far behind the ledger, as after an upgrade.");

export const Overview = z.object({
  needs_you: z
    .object({ approvals: z.int(), incidents: z.int(), trust_reviews: z.int(), notes: z.int(), access_reviews: z.int() })
    .describe("What waits for something that the caller may do."),
  live: z.object({
    queued: z.int(),
    preparing: z.int(),
    running: z.int(),
    awaiting_approval: z.int(),
    newest: z.array(Run).describe("Up to five."),
  }),
  days: z.array(z.iso.date()),
  spend: z.object({ by: SpendGroup, cost_nano_usd: z.int(), series: z.array(SpendSeries) }),
  caps: z.array(Cap),
  verdicts: z.object({ allow: Daily, ask: Daily, deny: Daily }),
  most_denied: z
    .array(
      z.object({ kind: JudgedAction.shape.kind, target: z.string(), tool: z.string(), calls: z.int(), runs: z.int() }),
    )
    .describe("The top five of the period's latest 1,000 denials."),
  approval_wait: z
    .object({
      approved: z.int(),
      denied: z.int(),
      expired: z.int(),
      median_ms: z.int().nullable(),
      p95_ms: z.int().nullable(),
    })
    .describe("Of the period's latest 1,000 approvals. The times are of those that a person answered."),
  catching_up: CatchingUp,
});
export type Overview = z.infer<typeof Overview>;

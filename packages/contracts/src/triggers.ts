import { z } from "zod";
import { Id, Person, Timestamp } from "./primitives.ts";
import { Managed } from "./resources.ts";
import { Run, RunStatus } from "./runs.ts";
import { TriggerSettings } from "./trigger-document.ts";

/** `ignored` was not for this trigger, `skipped` was held back by its own settings, and `refused` could not start. */
export const ReceiptOutcome = z.enum(["started", "ignored", "skipped", "refused"]);
export type ReceiptOutcome = z.infer<typeof ReceiptOutcome>;

/** One thing that reached a trigger, and what came of it. */
export const Receipt = z.object({
  id: Id,
  received_at: Timestamp,
  event: z.string(),
  /** What it was about, such as a pull request. Runs overlap only if they share it. */
  subject: z.string().nullable(),
  outcome: ReceiptOutcome,
  reason: z.string(),
  run: z.object({ id: Id, status: RunStatus }).nullable(),
  /** How many more times it arrived, and started nothing. */
  repeats: z.int(),
});
export type Receipt = z.infer<typeof Receipt>;

export const ReceiptDetail = Receipt.extend({
  /** Redacted and cut short. Null if there was none, or it is no longer kept. */
  payload: z.string().nullable(),
});
export type ReceiptDetail = z.infer<typeof ReceiptDetail>;

export const Firing = z.object({ receipt: Receipt, run: Run.nullable() });
export type Firing = z.infer<typeof Firing>;

/** What a trigger would make of a payload. */
export const TriggerTrial = z.object({
  matches: z.boolean(),
  /** Why no run would start, or null. */
  problem: z.string().nullable(),
  task: z.string().nullable(),
  ref: z.string().nullable(),
});
export type TriggerTrial = z.infer<typeof TriggerTrial>;

export const PauseCause = z.enum(["person", "owner_removed", "incident"]);
export type PauseCause = z.infer<typeof PauseCause>;

export const ScheduleTimes = z.object({ words: z.string(), timezone: z.string(), next: z.array(Timestamp) });
export type ScheduleTimes = z.infer<typeof ScheduleTimes>;

export const Trigger = TriggerSettings.extend({
  id: Id,
  name: z.string(),
  team_id: Id,
  /** Its runs are started in this person's name, and only while they may start them. */
  owner: Person.extend({ active: z.boolean() }),
  created_at: Timestamp,
  paused: z.object({ at: Timestamp, cause: PauseCause }).nullable(),
  /** Where an api or webhook trigger is called. */
  url: z.string().nullable(),
  /** Its token or signing secret. Null if it has none. */
  credential: z.object({ set_at: Timestamp, expires_at: Timestamp.nullable() }).nullable(),
  schedule: ScheduleTimes.nullable(),
  last_receipt: Receipt.nullable(),
  ...Managed,
});
export type Trigger = z.infer<typeof Trigger>;

import { ORG_PAYLOADS } from "./org-events.ts";

/** Those of a run's own stream that are sent. Calls and replies are too many, and are read from the feed. */
const OF_A_RUN = [
  "run.created",
  "run.started",
  "run.finished",
  "approval.requested",
  "approval.voted",
  "approval.escalated",
  "approval.decided",
];

/** Each of these is sent under another name, or only says that something else is about to happen. */
const UNSENT = /^(approval\.answered|publish\.(decision|approval_.*)|upload\.stored)$/;

export const CHECKPOINT_EVENT = "log.checkpoint";
/** Sent only when someone asks for it, so it is in no subscription. */
export const TEST_EVENT = "webhook.test";

/** Every event that an endpoint can subscribe to. */
export const WEBHOOK_EVENTS: readonly string[] = [
  ...OF_A_RUN,
  CHECKPOINT_EVENT,
  ...Object.keys(ORG_PAYLOADS).filter((type) => !UNSENT.test(type)),
];

/** The group that holds an event: `run.*` for `run.finished`. */
export function eventGroup(type: string): string {
  return type.replace(/\..*/, ".*");
}

export function subscribesTo(events: readonly string[], type: string): boolean {
  return events.includes(type) || events.includes(eventGroup(type)) || events.includes("*");
}

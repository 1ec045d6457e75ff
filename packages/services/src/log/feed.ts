import { type FeedEvent, RemitError, routes } from "@remit/contracts";
import { teamsWith } from "@remit/core";
import { parseCheckpoint } from "@remit/core/log";
import { eventPayloads, events, logLeaves, logStates } from "@remit/db";
import { between } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { EVENT_ROW, PAYLOAD_OF_EVENT, toEvent } from "../ledger/read.ts";
import { defineOperation } from "../operation/define.ts";
import { EVENT_OF_LEAF } from "./leaves.ts";
import { logStopped } from "./sign.ts";
import { latestCheckpoint } from "./state.ts";

/** The trail's permission must not be a way into the runs of another team. */
export function requireAllRuns({ grants }: Caller): void {
  if (teamsWith(grants, "runs:read") === "all") return;
  throw new RemitError("forbidden", "This covers every team's runs, so it also needs runs:read on the organisation.");
}

export const listEvents = defineOperation({
  ...routes.listEvents,
  async handle({ db, caller }, { after, limit }) {
    requireAllRuns(caller);
    const { size = 0, note = "" } = (await latestCheckpoint(db)) ?? {};
    if (after >= size) {
      // An empty page would pass for a quiet day.
      const [state] = await db.select().from(logStates);
      if (state?.refusal) throw logStopped(state.refusal);
      const restored = "The database may have been restored. Check the log, and resume from an earlier position.";
      if (after > size) throw new RemitError("conflict", `after: the log has only ${size} events. ${restored}`);
    }
    const last = Math.min(size, after + limit);
    const rows = await db
      .select({ position: logLeaves.position, ...EVENT_ROW })
      .from(logLeaves)
      .innerJoin(events, EVENT_OF_LEAF)
      .leftJoin(eventPayloads, PAYLOAD_OF_EVENT)
      .where(between(logLeaves.position, after + 1, last))
      .orderBy(logLeaves.position);
    return {
      items: rows.map((row): FeedEvent => ({ position: row.position, ...toEvent(row) })),
      next_cursor: last < size ? String(last) : null,
      origin: parseCheckpoint(note)?.origin ?? null,
    };
  },
});

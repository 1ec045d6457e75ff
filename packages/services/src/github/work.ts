import { NOW } from "../operation/clock.ts";
import { githubEvents, githubReplies } from "@remit/db";
import { and, eq, lte } from "drizzle-orm";
import type { Line } from "../repositories/github.ts";
import { handleEvent } from "./handle-event.ts";
import { handleReply } from "./reply.ts";
import { type EventRow, type ReplyRow } from "./rows.ts";
import { endTurn, inTurn, type Turn } from "./turn.ts";

/** Then another App has the worker's place. */
const MOST_ROUNDS = 20;

// A try is counted before it is made, so that one which kills its worker is not made for ever.

function nextEvent(turn: Turn): Promise<EventRow | undefined> {
  return inTurn(turn, async ({ db }) => {
    const due = and(eq(githubEvents.connectionId, turn.connectionId), lte(githubEvents.dueAt, NOW));
    const [row] = await db.select().from(githubEvents).where(due).orderBy(githubEvents.dueAt).limit(1);
    if (!row) return undefined;
    const attempts = row.attempts + 1;
    await db.update(githubEvents).set({ attempts }).where(eq(githubEvents.id, row.id));
    return { ...row, attempts };
  });
}

function nextReply(turn: Turn): Promise<ReplyRow | undefined> {
  return inTurn(turn, async ({ db }) => {
    const due = and(eq(githubReplies.connectionId, turn.connectionId), lte(githubReplies.dueAt, NOW));
    const [row] = await db.select().from(githubReplies).where(due).orderBy(githubReplies.dueAt).limit(1);
    if (!row) return undefined;
    const attempts = row.attempts + 1;
    await db.update(githubReplies).set({ attempts }).where(eq(githubReplies.runId, row.runId));
    return { ...row, attempts };
  });
}

/** Gives the seconds for which GitHub wants to be left alone. */
async function workThrough(turn: Turn, line: Line): Promise<number> {
  for (let round = 0; round < MOST_ROUNDS && !line.signal.aborted; round++) {
    const event = await nextEvent(turn);
    const afterEvent = event && (await handleEvent(turn, line, event))?.waitSeconds;
    if (afterEvent) return afterEvent;
    const reply = await nextReply(turn);
    const afterReply = reply && (await handleReply(turn, line, reply))?.waitSeconds;
    if (afterReply) return afterReply;
    if (!event && !reply) break;
  }
  return 0;
}

/** Does an App's due events and replies by turns, so that a flood of one does not hold up the other. */
export async function workTurn(turn: Turn, line: Line): Promise<void> {
  const waitSeconds = await workThrough(turn, line).catch((error: unknown) =>
    line.signal.aborted ? 0 : Promise.reject(error),
  );
  await endTurn(turn, waitSeconds);
}

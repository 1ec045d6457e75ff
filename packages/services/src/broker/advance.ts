import { toolCalls } from "@remit/db";
import type { Egress } from "@remit/egress";
import { and, eq } from "drizzle-orm";
import { type RunSession, withLiveRun } from "../exchanges/session.ts";
import { type Errand, errandOf, markSent, standingOf } from "./claim.ts";
import { answerOwn } from "./own.ts";
import { sendRemote } from "./remote.ts";
import { openCallsOf } from "./settle.ts";

/** A little longer than the runner waits for its server. */
const LOCAL_SECONDS = 310;

function nextErrand(session: RunSession, exchangeId: string): Promise<Errand | "wait" | "done"> {
  return withLiveRun(session, async (work, run) => {
    const open = and(openCallsOf(run), eq(toolCalls.exchangeId, exchangeId));
    const ids = await work.db.select({ id: toolCalls.id }).from(toolCalls).where(open).orderBy(toolCalls.position);
    for (const { id } of ids) {
      const call = await standingOf(work, run, session.spec, id);
      if (call === "done") continue;
      if (call === "wait") return call;
      const errand = await errandOf(work, session.spec, call);
      if (errand.route.connection_id) return errand;
      if (errand.route.own) {
        await answerOwn(work, run, session.spec, call, errand);
        continue;
      }
      await markSent(work, run, errand, LOCAL_SECONDS);
      return "wait";
    }
    return "done";
  });
}

/**
 * Makes a released reply's calls to MCP servers, one at a time and in order. After `wait`, ask again when the run is
 * signalled. `gone` keeps further calls from starting, and never cuts one short.
 */
export async function advanceCalls(
  session: RunSession,
  egress: Egress,
  exchangeId: string,
  gone: AbortSignal,
): Promise<"wait" | "done"> {
  for (;;) {
    gone.throwIfAborted();
    const errand = await nextErrand(session, exchangeId);
    if (typeof errand === "string") return errand;
    await sendRemote(session, egress, errand);
  }
}

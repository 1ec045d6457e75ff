import type { LocalAnswer, LocalCall } from "@remit/contracts";
import { readToolResult } from "@remit/core";
import { toolCalls } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { type RunSession, withLiveRun } from "../exchanges/session.ts";
import { errandOf } from "./claim.ts";
import { settleIfAt } from "./settle.ts";

/** The calls that the run's own servers owe an answer to. The runner starts each only once, however often it asks. */
export function localCalls(session: RunSession): Promise<LocalCall[]> {
  return withLiveRun(session, async (work, run) => {
    const sent = and(eq(toolCalls.runId, run.id), eq(toolCalls.execution, "sent"));
    const calls: LocalCall[] = [];
    for (const row of await work.db.select().from(toolCalls).where(sent)) {
      const { id, route, input } = await errandOf(work, session.spec, row);
      if (!route.connection_id) calls.push({ id, server: route.server, tool: route.tool, input });
    }
    return calls;
  });
}

/** Takes the sandbox's word for a call to one of its own servers, and for no other. */
export async function answerLocalCall(session: RunSession, { id, outcome, result, error }: LocalAnswer): Promise<void> {
  if (!(await localCalls(session)).some((call) => call.id === id)) return;
  const answer = error === undefined ? readToolResult(result) : { text: error, isError: true };
  await settleIfAt(session, { id, at: "sent" }, { ...answer, outcome, fromSandbox: true });
}
